"""What both protocols share: TLS, the meaning of a failed connection, and breaking off a blocked call."""

import errno
import socket
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

import truststore

from di_desktop.domain.messages import Message, msg
from di_desktop.pacs.interface import MAXIMUM_FILE_BYTES, PacsError
from di_desktop.settings.pacs import Tls

_WRONG_NAME = (62, 64, 0x800B010F, -67602)
"""OpenSSL's codes for a wrong host name and a wrong address, then Windows' code and macOS's."""
_NO_ROUTE = (errno.EHOSTUNREACH, errno.ENETUNREACH)

BROKEN = msg("The connection to the PACS broke off. Try again; if it always does, check the port and the TLS setting.")
SILENT = msg("The PACS did not answer in time. Check its address and the firewall, or raise the time-out.")
TOO_LARGE = msg("The PACS sent a file of more than {size} MB, which is no radiograph.", size=MAXIMUM_FILE_BYTES >> 20)


def tls_context(tls: Tls, purpose: ssl.Purpose = ssl.Purpose.SERVER_AUTH) -> ssl.SSLContext:
    """Trusts the given authority alone. Without one, the system judges a server: OpenSSL cannot read a Mac's list."""
    try:
        context: ssl.SSLContext
        if tls.authority or purpose is ssl.Purpose.CLIENT_AUTH:
            context = ssl.create_default_context(purpose, cafile=tls.authority or None)
        else:
            context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        if tls.certificate:
            context.load_cert_chain(tls.certificate, tls.key or None, password="")  # or OpenSSL would prompt for one
    except OSError as error:
        raise PacsError(
            msg("A TLS file cannot be read. Check the paths; the files must be PEM, and the key has no passphrase.")
        ) from error
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    context.verify_mode = ssl.CERT_REQUIRED
    return context


def explain(error: BaseException | None, host: str) -> Message:
    """What to change, from the first error in the chain that tells."""
    match error:
        case None:
            return BROKEN
        case ssl.SSLCertVerificationError() if error.verify_code in _WRONG_NAME:
            return msg(
                "The PACS's certificate is not for {host}. Enter the host name that it was issued to.", host=host
            )
        case ssl.SSLCertVerificationError():
            return msg(
                "The PACS's certificate is not trusted ({cause}). Give the file of its authority, or have it renewed.",
                cause=error.verify_message,
            )
        case ssl.SSLError() if not isinstance(error, ssl.SSLEOFError):
            return msg("TLS failed. Check that this port uses TLS, and whether the PACS wants a certificate from us.")
        case socket.gaierror():
            return msg("The host {host} is unknown. Check its spelling, or enter its IP address.", host=host)
        case ConnectionRefusedError():
            return msg("{host} refused the connection. Check the port, and that the PACS is running.", host=host)
        case TimeoutError():
            return SILENT
        case OSError() if error.errno in _NO_ROUTE:
            return msg("{host} cannot be reached. Check the address and the network.", host=host)
    return explain(error.__cause__ or error.__context__, host)


def cut(connection: socket.socket | None) -> None:
    """Wakes whichever thread is blocked on it."""
    if connection:
        with suppress(OSError):
            socket.socket.shutdown(connection, socket.SHUT_RDWR)  # beneath any TLS, which that thread is using


@contextmanager
def watching(should_stop: Callable[[], bool], interrupt: Callable[[], object]) -> Iterator[None]:
    """Calls `interrupt` from another thread while `should_stop` holds, to wake the block from a read."""
    finished = Event()

    def watch() -> None:
        while not finished.wait(0.05):
            if should_stop():
                interrupt()

    Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
