"""Gets and renews DICOMweb tokens by OAuth 2.0 client credentials."""

import time
from threading import Event
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import requests
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.requests_client import OAuth2Session
from requests.auth import AuthBase
from requests.utils import rewind_body

from di_desktop.domain.messages import Message, msg
from di_desktop.pacs.interface import PacsError
from di_desktop.pacs.network import explain
from di_desktop.pacs.web.transport import confined
from di_desktop.settings.pacs import OAuth, Tls

_MARGIN_SECONDS = 30.0
"""A token is renewed so long before its end, or half way through a short life."""
_NO_TOKEN = msg("The token service gave no bearer token. Check its address, or try again later.")


class _Token(NamedTuple):
    header: str
    renew_at: float


_tokens: dict[tuple[OAuth, str, Tls], _Token] = {}
"""Each call to the PACS makes its own session, and the tokens outlive those."""


class ClientCredentials(AuthBase):
    """Signs each request with a token that is renewed before it expires, and once more if the PACS answers 401."""

    def __init__(self, oauth: OAuth, secret: str, tls: Tls, timeout_seconds: float, cancel: Event) -> None:
        self._login, self._timeout_seconds, self._cancel = (oauth, secret, tls), timeout_seconds, cancel

    def __call__(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        token = _tokens.get(self._login)
        is_fresh = token and time.monotonic() < token.renew_at
        request.headers["Authorization"] = token.header if token and is_fresh else self._renewed()
        request.register_hook("response", self._repeat_if_denied)
        return request

    def _repeat_if_denied(self, response: requests.Response, **options: Any) -> requests.Response:
        if response.status_code != requests.codes.unauthorized:
            return response
        response.close()
        request = response.request.copy()
        request.headers["Authorization"] = self._renewed()
        if hasattr(request.body, "seek"):
            rewind_body(request)
        return response.connection.send(request, **options)

    def _renewed(self) -> str:
        oauth, secret, tls = self._login
        _tokens.pop(self._login, None)
        session = OAuth2Session(oauth.client_id, secret, scope=oauth.scope or None)
        try:
            with confined(session, oauth.token_url, tls, self._cancel):
                answer = session.fetch_token(
                    oauth.token_url, grant_type="client_credentials", timeout=self._timeout_seconds
                )
            token, kind = answer["access_token"], answer.get("token_type", "bearer")
            life = float(answer.get("expires_in") or "inf")
        except (AuthlibBaseError, OSError, ValueError, KeyError, TypeError) as error:
            raise PacsError(_explain(error, oauth)) from error
        if not (token and isinstance(token, str) and token.isascii() and token.isprintable()):
            raise PacsError(_NO_TOKEN)
        if str(kind).lower() != "bearer":
            raise PacsError(_NO_TOKEN)
        header = f"Bearer {token}"
        _tokens[self._login] = _Token(header, time.monotonic() + life - min(_MARGIN_SECONDS, life / 2))
        return header


def _explain(error: Exception, oauth: OAuth) -> Message:
    if isinstance(error, requests.TooManyRedirects):
        return msg("The token service redirects to another address, which we do not follow. Enter the final address.")
    if isinstance(error, requests.ConnectionError | requests.Timeout):
        cause = explain(error, urlsplit(oauth.token_url).hostname or "")
        return msg("The token service cannot be reached. {cause}", cause=cause)
    if isinstance(error, AuthlibBaseError):
        return msg("The token service denied access. Check the client ID, its secret and the scope.")
    return _NO_TOKEN
