"""Authorises calls to the API: by token or JWT, or without those, from this machine only."""

from collections.abc import Sequence

from sanic import Request
from sanic.exceptions import Forbidden

from assistant._http import auth


class Access:
    """Checks each request. With `exposed`, anyone who can reach the API may call it."""

    def __init__(
        self,
        token: str | None,
        jwt: auth.JwtVerifier | None,
        origins: Sequence[str],
        *,
        exposed: bool,
    ) -> None:
        self.authenticates = bool(token or jwt)
        self._token = token
        self._jwt = jwt
        self._exposed = exposed
        # "*" is there for a chat widget, and must not hand every web site the conversations too.
        self._origins = [origin for origin in origins if exposed or origin != "*"]

    def check(self, request: Request, sender: str | None = None) -> None:
        """Raises unless the request is allowed. `sender` is the conversation that it is about."""
        if not self.authenticates:
            self._keep_web_pages_out(request)
        elif not (self._token and auth.has_token(request, self._token)):
            self._check_jwt(request, sender)

    def _check_jwt(self, request: Request, sender: str | None) -> None:
        given = auth.bearer_token(request)
        if self._jwt is None or given is None:
            raise auth.unauthenticated(
                "Give a valid token, as 'Authorization: Bearer' or '?token='."
            )
        user = self._jwt.claims(given).get("user")
        user = user if isinstance(user, dict) else {}
        role, is_own = user.get("role"), sender is not None and user.get("username") == sender
        if role != "admin" and not (role == "user" and is_own):
            raise Forbidden("This takes the role 'admin', or 'user' for one's own conversation.")

    def _keep_web_pages_out(self, request: Request) -> None:
        """Refuses web pages, which can post to loopback or point their own host name there."""
        host = request.headers.get("host", "localhost")
        if not self._exposed and not auth.names_loopback(host):
            raise Forbidden(
                "Without authentication, the API answers only to localhost and loopback "
                "addresses. Start the server with --auth-token."
            )
        origin = request.headers.get("origin")
        is_own = origin is None or origin.partition("://")[2] == host
        if not is_own and not auth.origin_is_among(request, self._origins):
            raise Forbidden(
                "Without authentication, a web page may call the API only if --cors names "
                "its origin."
            )
