"""A company's web site, on another origin than the bot. It is also a reverse proxy, at /bot/."""

import http.client
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HOST = "shop.test"  # which the browser maps to loopback, and does not take for a secure context
PICTURE = b"""<svg xmlns="http://www.w3.org/2000/svg" width="240" height="120">
<rect width="240" height="120" fill="#9cd"/><circle cx="190" cy="40" r="22" fill="#fd5"/></svg>"""


class Site(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://{HOST}:{self.server_port}"
        self.bot = None  # the URL of the server behind /bot/
        self.script, self.css, self.headers = None, "", {}
        self.loses_answers = False  # the bot gets each request, but the browser hears nothing
        self.refusals = []  # the statuses with which to answer the next messages; None lets one by
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def page(self):
        return f"""<!doctype html><html lang="en"><title>Shop</title>
            <link rel="icon" href="/picture.svg">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <link rel="stylesheet" href="/site.css"><script src="{self.script}" async></script>
            <main><h1>The shop</h1><p>All that you need. <a href="/more">More</a></p></main>"""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        if self.path.startswith("/bot/"):
            self.do_POST()
        elif self.path == "/site.css":
            self._answer(200, site.css.encode(), {"Content-Type": "text/css"})
        elif self.path == "/picture.svg":
            self._answer(200, PICTURE, {"Content-Type": "image/svg+xml"})
        else:
            self._answer(200, site.page().encode(), {"Content-Type": "text/html"} | site.headers)

    def do_POST(self):
        site, body = self.server, self.rfile.read(int(self.headers.get("content-length", 0)))
        if self.path.endswith("_send") and site.refusals and (status := site.refusals.pop(0)):
            self._answer(status, b"", {})
            return
        bot = http.client.HTTPConnection(site.bot.removeprefix("http://"))
        try:
            bot.request(self.command, self.path.removeprefix("/bot"), body, dict(self.headers))
            answer = bot.getresponse()
            if not (site.loses_answers and self.command == "POST"):
                kept = {k: v for k, v in answer.getheaders() if k.lower() != "connection"}
                self._answer(answer.status, answer.read(), kept)
        except OSError:
            self._answer(502, b"", {})
        finally:
            bot.close()

    def _answer(self, status, body, headers):
        with suppress(OSError):  # the browser has hung up
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass
