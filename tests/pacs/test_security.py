"""TLS, credentials, and where traffic may go."""

from contextlib import suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer
from threading import Thread
from types import SimpleNamespace

import keyring
import pytest
from keyring.backends import fail, null
from msgspec.structs import replace as changed

from di_desktop.pacs.connect import connect
from di_desktop.pacs.interface import Delivery, PacsError, Query, Retrieval
from di_desktop.pacs.secrets import forget_secret, load_secret, save_secret
from di_desktop.reports.dicom.objects import file_bytes
from di_desktop.settings.pacs import DimseServer, PacsSettings, Tls, WebServer
from tests.pacs.samples import image
from tests.pacs.servers import LOOPBACK, PROTOCOLS, https_in_front_of

PASSWORD = "s3cret 密码"


pytestmark = pytest.mark.usefixtures("ring")


@pytest.fixture(scope="module")
def secured(start_orthanc, certificates):
    tls = certificates.pacs
    server = start_orthanc(
        DicomTlsEnabled=True,
        DicomTlsCertificate=tls.certificate,
        DicomTlsPrivateKey=tls.key,
        DicomTlsTrustedCertificates=tls.authority,
        AuthenticationEnabled=True,
        RegisteredUsers={"reader": PASSWORD},
    )

    def settings(protocol, host="localhost", tls=certificates.desktop):
        plain = server.settings(protocol)
        if protocol == "web":
            return PacsSettings(WebServer(f"https://{host}:{https_port}/dicom-web/", "password", "reader", tls))
        listener = changed(plain.listener, tls=certificates.desktop)
        return changed(plain, server=changed(plain.server, host=host, tls=tls), listener=listener)

    with https_in_front_of(server.http_port, tls) as https_port:
        yield settings


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_round_trip_over_tls(secured, protocol):
    settings, source = secured(protocol), image(PatientID=protocol)
    if protocol == "web":
        save_secret(settings.server, PASSWORD)
    pacs = connect(settings)
    assert pacs.check() == []
    assert pacs.store([file_bytes(source)])[0].delivery is Delivery.STORED
    (found,) = pacs.search(Query(patient_id=protocol)).studies
    assert pacs.retrieve(found.study.study_uid, len) == Retrieval(1)


@pytest.mark.parametrize("protocol", ["get", "web"])
def test_certificates_and_host_names_are_verified(secured, certificates, protocol, monkeypatch):
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", certificates.pacs.certificate)
    for changes, advice in (
        ({"host": LOOPBACK}, "not for 127.0.0.1"),
        ({"tls": Tls()}, "not trusted"),
        ({"tls": Tls(certificates.stranger.certificate)}, "not trusted"),
        ({"tls": Tls("missing.pem")}, "cannot be read"),
    ):
        assert advice in str(connect(secured(protocol, **changes), secret=PASSWORD).check()[0])


@pytest.mark.parametrize("protocol", ["get", "web"])
def test_without_an_authority_the_system_is_asked(secured, certificates, protocol, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", certificates.pacs.certificate)  # This stands for Linux's own list.
    ours = changed(certificates.desktop, authority="")
    assert connect(secured(protocol, tls=ours), secret=PASSWORD).check() == []
    assert "not for 127.0.0.1" in str(connect(secured(protocol, LOOPBACK, ours), secret=PASSWORD).check()[0])
    only_stranger = changed(ours, authority=certificates.stranger.certificate)
    assert "not trusted" in str(connect(secured(protocol, tls=only_stranger), secret=PASSWORD).check()[0])


def test_after_a_failed_handshake_nothing_is_sent_in_the_clear():
    heard = []

    class Plain(StreamRequestHandler):
        def handle(self):
            heard.append(self.request.recv(65536))
            self.wfile.write(b"This is no TLS.")
            with suppress(OSError):
                heard.append(self.rfile.read())

    with ThreadingTCPServer((LOOPBACK, 0), Plain) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        pacs = DimseServer(host=LOOPBACK, port=server.server_address[1], ae_title="THE_PACS", tls=Tls())
        faults = connect(PacsSettings(pacs, timeout_seconds=5)).check()
        server.shutdown()
    assert "TLS failed" in str(faults[0])
    assert heard and b"THE_PACS" not in b"".join(heard)


def test_a_mismatch_in_the_use_of_tls_is_named(secured, orthanc, certificates):
    plain = orthanc.settings("get", timeout_seconds=2)
    for settings in (
        secured("get", tls=None),
        secured("get", tls=Tls(certificates.pacs.certificate)),
        changed(plain, server=changed(plain.server, tls=certificates.desktop)),
        PacsSettings(WebServer(f"https://localhost:{orthanc.http_port}/dicom-web"), timeout_seconds=2),
    ):
        assert "TLS" in str(connect(settings).check()[0])


def test_a_wrong_or_missing_password_holds_nothing_against_the_object(secured):
    assert "holds no password" in str(connect(secured("web")).check()[0])
    (outcome,) = connect(secured("web"), secret="wrong").store([file_bytes(image())])
    assert outcome.delivery is Delivery.RETRY
    assert "denied access" in str(outcome.cause)


def test_a_secret_belongs_to_one_address():
    server = WebServer("https://localhost/a", "token")
    save_secret(server, "abc")
    assert (load_secret(server), load_secret(changed(server, url="https://localhost:8443/a"))) == ("abc", None)
    forget_secret(server)
    forget_secret(server)
    assert load_secret(server) is None


@pytest.fixture
def vault(ring, monkeypatch):
    """Refuses long entries as Windows' vault does, with an error that is not keyring's own."""
    kind = type(keyring.get_keyring())
    store, state = kind.set_password, SimpleNamespace(room=100)

    def set_password(self, service, username, password):
        if len(password.encode("utf-16-le")) > 2560 or not state.room:
            raise RuntimeError(1783, "CredWrite", "The stub received bad data")
        state.room -= 1
        store(self, service, username, password)

    monkeypatch.setattr(kind, "set_password", set_password)
    return state


def test_long_tokens_fit_into_a_small_vault_and_leave_no_part_behind(vault):
    server = WebServer("https://localhost", "token")
    for secret in ("".join(map(str, range(2000))), "𠮷" * 1281, "a" * 640, "b" * 641, "short"):
        save_secret(server, secret)
        assert load_secret(server) == secret


@pytest.mark.parametrize("room", range(3))
def test_a_vault_that_fails_midway_gives_a_clear_error_and_no_shortened_token(vault, room):
    server = WebServer("https://localhost", "token")
    save_secret(server, "o" * 3000)
    vault.room = room
    with pytest.raises(PacsError, match="keyring"):
        save_secret(server, "n" * 1500)
    assert load_secret(server) is None
    vault.room = 1
    save_secret(server, "short")
    assert load_secret(server) == "short"


def test_a_long_token_in_one_entry_as_earlier_releases_stored_it_is_read():
    keyring.get_keyring().set_password("Doctor Imitator https://localhost", "token", "t" * 3000)
    assert load_secret(WebServer("https://localhost", "token")) == "t" * 3000


@pytest.mark.parametrize("backend", [fail.Keyring, null.Keyring])
def test_without_a_keyring_no_secret_is_saved(monkeypatch, backend):
    monkeypatch.setattr(keyring, "get_keyring", backend)
    with pytest.raises(PacsError, match="no keyring"):
        save_secret(WebServer("https://localhost", "token"), "abc")


def test_neither_a_proxy_nor_a_redirect_takes_traffic_elsewhere(web_server, monkeypatch):
    elsewhere = web_server(lambda path: (200, {}, b"[]"))
    redirecting = web_server(lambda path: (307, {"Location": elsewhere.url}, b""))
    for variable in ("http_proxy", "HTTP_PROXY", "all_proxy"):
        monkeypatch.setenv(variable, elsewhere.url)
    for variable in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(variable, raising=False)
    pacs = connect(PacsSettings(WebServer(redirecting.url, "token")), secret=" abc\n")
    assert "redirects" in str(pacs.check()[0])
    assert pacs.store([file_bytes(image())])[0].delivery is Delivery.RETRY
    assert [each["Authorization"] for each in redirecting.requests] == ["Bearer abc"] * 2
    assert {f"http://{each['Host']}" for each in redirecting.requests} == {redirecting.url}
    assert elsewhere.requests == []
