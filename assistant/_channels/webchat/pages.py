"""Serves what the browser loads: the widget's script, and the page that shows it in full."""

import hashlib
import html
import json
from dataclasses import asdict
from importlib.resources import files
from string import Template

from sanic import HTTPResponse, Request, empty, raw

from assistant._channels.webchat.settings import Appearance
from assistant._runtime.limits import MAX_MESSAGE_LENGTH

# They share one scope, so that a site needs one request and gets no global name.
_SCRIPTS = ("storage", "server", "outbox", "conversation", "elements", "log", "panel", "main")
_POLICY = "default-src 'none'; script-src 'self'; connect-src 'self'; img-src * data:"


class Pages:
    def __init__(self, appearance: Appearance, origins: list[str] | None) -> None:
        self._appearance = appearance
        self._script = _script(appearance).encode()
        self._version = f'"{hashlib.sha256(self._script).hexdigest()[:16]}"'
        self._page = Template(_asset("page.html"))
        framing = "" if origins is None else " ".join(["; frame-ancestors 'self'", *origins])
        self._policy = _POLICY + framing

    async def page(self, request: Request) -> HTTPResponse:
        content = self._page.substitute(
            title=html.escape(self._appearance.title),
            language=self._appearance.language,
            # Relative, since a proxy may serve it under a prefix.
            script="widget.js" if request.path.endswith("/") else "chat/widget.js",
        )
        headers = {"Content-Security-Policy": self._policy}
        return raw(content.encode(errors="replace"), 200, headers, "text/html; charset=utf-8")

    async def script(self, request: Request) -> HTTPResponse:
        headers = {
            "ETag": self._version,
            "Cache-Control": "no-cache",
            "Access-Control-Allow-Origin": "*",
            "Cross-Origin-Resource-Policy": "cross-origin",
        }
        if self._version in request.headers.get("if-none-match", ""):
            return empty(304, headers)
        return raw(self._script, 200, headers, "text/javascript; charset=utf-8")


def _script(appearance: Appearance) -> str:
    settings = json.dumps(asdict(appearance) | {"max_length": MAX_MESSAGE_LENGTH})
    constants = f"const settings = {settings};\nconst styles = `\n{_asset('widget.css')}`;\n"
    sources = "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    return f'(() => {{\n"use strict";\n{constants}\n{sources}}})();\n'


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text("utf-8")
