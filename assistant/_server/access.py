"""Authorises calls to the API: by token or JWT, or without those, from this machine only."""

from collections.abc import Sequence
from ipaddress import ip_address
from typing import Any

from sanic import Request
from sanic.exceptions import Forbidden

from assistant._errors import AssistantError
from assistant._http.serving import bearer_token, has_token, origin_is_among, unauthenticated


class Jwt:
    """Verifies JWTs. `key` is the shared secret, or the public key of an asymmetric method."""

    def __init__(self, key: str, method: str) -> None:
        import jwt

        methods = jwt.algorithms.get_default_algorithms()
        del methods["none"]
        if method not in methods:
            raise AssistantError(f"--jwt-method is '{method}'. Use one of: {', '.join(methods)}.")
        try:
            self._key = methods[method].prepare_key(key)
        except (jwt.PyJWTError, ValueError):
            raise AssistantError(
                f"--jwt-secret is no key for {method}. Give the shared secret for HS256, HS384 "
                "and HS512, and the public key's PEM text for the other methods."
            ) from None
        self._method = method

    def user(self, token: str) -> dict[str, Any]:
        import jwt

        try:
            user = jwt.decode(token, self._key, algorithms=[self._method]).get("user")
        except jwt.ExpiredSignatureError:
            raise unauthenticated("The JWT has expired.") from None
        except (jwt.PyJWTError, ValueError, RecursionError):
            raise unauthenticated("The token is not valid.") from None
        return user if isinstance(user, dict) else {}


class Access:
    """Checks each request. With `exposed`, anyone who can reach the API may call it."""

    def __init__(
        self, token: str | None, jwt: Jwt | None, origins: Sequence[str], *, exposed: bool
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
        elif not (self._token and has_token(request, self._token)):
            self._check_jwt(request, sender)

    def _check_jwt(self, request: Request, sender: str | None) -> None:
        given = bearer_token(request)
        if self._jwt is None or given is None:
            raise unauthenticated("Give a valid token, as 'Authorization: Bearer' or '?token='.")
        user = self._jwt.user(given)
        role, is_own = user.get("role"), sender is not None and user.get("username") == sender
        if role != "admin" and not (role == "user" and is_own):
            raise Forbidden("This takes the role 'admin', or 'user' for one's own conversation.")

    def _keep_web_pages_out(self, request: Request) -> None:
        """Refuses web pages, which can post to loopback or point their own host name there."""
        host = request.headers.get("host", "localhost")
        if not self._exposed and not names_loopback(host):
            raise Forbidden(
                "Without authentication, the API answers only to localhost and loopback "
                "addresses. Start the server with --auth-token."
            )
        origin = request.headers.get("origin")
        is_own = origin is None or origin.partition("://")[2] == host
        if not is_own and not origin_is_among(request, self._origins):
            raise Forbidden(
                "Without authentication, a web page may call the API only if --cors names "
                "its origin."
            )


def names_loopback(host: str) -> bool:
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    try:
        return name.lower() == "localhost" or ip_address(name).is_loopback
    except ValueError:
        return False
