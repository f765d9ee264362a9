"""An HTTP session that talks to the configured address and to no other."""

from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event
from urllib.parse import urlsplit

import requests

from di_desktop.domain.messages import Message, msg
from di_desktop.pacs.interface import PacsError
from di_desktop.pacs.network import explain
from di_desktop.pacs.secrets import load_secret
from di_desktop.pacs.web.transport import confined
from di_desktop.settings.pacs import WebServer

NO_DICOMWEB = msg("No DICOMweb service answers at this address. Check its path, which often ends in /dicom-web.")


@contextmanager
def open_session(
    server: WebServer, secret: str | None, timeout_seconds: float, cancel: Event
) -> Iterator[requests.Session]:
    """Setting `cancel` breaks off whatever request is under way."""
    session = requests.Session()
    session.headers["Accept"] = "application/dicom+json"
    if server.authentication != "none":
        if not (secret := secret or load_secret(server)):
            raise PacsError(msg("The keyring holds no password or token for this address. Enter it in the settings."))
        if server.oauth:
            from di_desktop.pacs.web.oauth import ClientCredentials  # Authlib is slow to import.

            session.auth = ClientCredentials(server.oauth, secret, server.tls, timeout_seconds, cancel)
        else:
            session.headers["Authorization"] = _authorization(server, secret)
    with confined(session, server.url, server.tls, cancel):
        yield session


def explain_http(error: Exception, server: WebServer) -> Message:
    if isinstance(error, requests.TooManyRedirects):
        return msg("The PACS redirects to another address, which we do not follow. Enter the final address.")
    if isinstance(error, requests.HTTPError) and error.response is not None:
        status = error.response.status_code
        if status in (401, 403):
            return msg("The PACS denied access. Check the user and the password or token, and that user's rights.")
        if status == 400:
            return msg("The PACS did not understand the request. Check the address's path, or try a simpler search.")
        if status in (404, 405):
            return NO_DICOMWEB
        return msg("The PACS answered with HTTP status {status}. Try again later, or see its log.", status=status)
    if isinstance(error, ValueError):
        return NO_DICOMWEB
    return explain(error, urlsplit(server.url).hostname or "")


def _authorization(server: WebServer, secret: str) -> str:
    if server.authentication == "password":
        return "Basic " + b64encode(f"{server.user}:{secret}".encode()).decode()
    token = secret.strip()
    if not (token.isascii() and token.isprintable()):
        raise PacsError(msg("The token holds characters that no token has. Paste it again."))
    return f"Bearer {token}"
