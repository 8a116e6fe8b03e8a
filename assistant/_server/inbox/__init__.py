"""Serves the inbox: one page, with its script and styles inline."""

import base64
import hashlib
from importlib.resources import files
from typing import Any

from sanic import HTTPResponse, Request, Sanic, html
from sanic.exceptions import Forbidden, Unauthorized

from assistant._server.access import Access


def add_inbox(app: "Sanic[Any, Any]", access: Access) -> None:
    page, script, style = (
        (files(__name__) / f"inbox.{kind}").read_text("utf-8") for kind in ("html", "js", "css")
    )
    page = page.replace("/* style */", style).replace("/* script */", script)
    policy = (
        f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; "
        "connect-src 'self'; img-src data:; form-action 'none'; frame-ancestors 'none'"
    )
    headers = {"Content-Security-Policy": policy, "Referrer-Policy": "no-referrer"}

    async def inbox(request: Request) -> HTTPResponse:
        try:
            access.check_agent(request)
        except (Unauthorized, Forbidden) as refusal:
            if not access.authenticates:
                raise
            # A browser cannot send the token unasked, so the refusal is the page that asks for it.
            return html(page, refusal.status_code, headers | refusal.headers)
        return html(page, headers=headers)

    app.add_route(inbox, "/inbox")


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
