"""python-socketio's own client."""

import asyncio
from contextlib import asynccontextmanager, suppress

import jwt
import socketio

KEY = "k" * 32
TOKEN = jwt.encode({"user": "ann"}, KEY)


@asynccontextmanager
async def connected(server, token=TOKEN, namespace="/", **options):
    """The client, and a function that awaits its next event."""
    client, events = socketio.AsyncClient(reconnection=False, handle_sigint=False), asyncio.Queue()
    client.on("*", lambda *event: events.put_nowait(event), namespace)
    try:
        await client.connect(
            server.url, auth={"token": token}, namespaces=[namespace], wait_timeout=20, **options
        )
        yield client, lambda: asyncio.wait_for(events.get(), 30)
    finally:
        with suppress(TimeoutError):  # a polling client waits for its last poll to time out
            await asyncio.wait_for(client.disconnect(), 0.5)
        if client.eio.http:
            await client.eio.http.close()
