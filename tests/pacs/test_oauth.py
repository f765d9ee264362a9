"""OAuth client credentials against a token service and a gateway to Orthanc, both on loopback."""

import json
import time
from base64 import b64encode
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace
from urllib.parse import parse_qs

import pytest
import requests

from di_desktop.pacs.connect import connect
from di_desktop.pacs.interface import Delivery
from di_desktop.pacs.web import oauth
from di_desktop.settings.pacs import OAuth, PacsSettings, SettingError, Tls, WebServer
from tests.imaging.builders import dicom_bytes
from tests.pacs.servers import LOOPBACK, https_in_front_of


class Gateway(BaseHTTPRequestHandler):
    """Issues tokens at /token, and passes other requests with a valid one on to Orthanc."""

    def do_POST(self):
        site, login = self.server, self.headers["Authorization"]
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path == "/token":
            site.asked.append(parse_qs(body.decode()))
            if login != "Basic " + b64encode(b"bone-age:s3cret").decode():
                return self._answer(401, {}, b'{"error": "invalid_client"}')
            site.valid = f"token-{len(site.asked)}"
            token = {"access_token": site.valid, "token_type": "Bearer", "expires_in": 300}
            return self._answer(*site.odd_answer or (200, {}, json.dumps(token).encode()))
        site.seen.append(login)
        if login != f"Bearer {site.valid}" or site.denies_all:
            return self._answer(401, {}, b"")
        headers = {name: self.headers[name] for name in ("Accept", "Content-Type")}
        with requests.Session() as session:
            session.trust_env = False
            passed = session.request(self.command, site.orthanc_url + self.path, data=body, headers=headers)
        return self._answer(passed.status_code, {"Content-Type": passed.headers["Content-Type"]}, passed.content)

    do_GET = do_POST

    def _answer(self, status, headers, body):
        self.send_response(status)
        for header in (headers | {"Content-Length": len(body)}).items():
            self.send_header(*header)
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(body)


@pytest.fixture
def site(orthanc, tmp_path, monkeypatch):
    monkeypatch.setattr(oauth, "_tokens", {})
    with ThreadingHTTPServer((LOOPBACK, 0), Gateway) as server:
        server.asked, server.seen, server.valid, server.odd_answer, server.denies_all = [], [], None, None, False
        server.orthanc_url, url = f"http://{LOOPBACK}:{orthanc.http_port}", f"http://{LOOPBACK}:{server.server_port}"
        (server_secret := tmp_path / "secret").touch(0o600)
        server_secret.write_text("s3cret\n")

        def pacs(token_url=f"{url}/token", tls=None):
            client = OAuth(token_url, "bone-age", "dicom.write")
            web = WebServer(f"{url}/dicom-web", "oauth", "", tls or Tls(), client, str(server_secret))
            return connect(PacsSettings(web))

        server.pacs, server.secret, server.url = pacs, server_secret, url
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_token_is_reused_and_renewed_before_it_expires(site, monkeypatch):
    assert site.pacs().check() == site.pacs().check() == []
    assert site.asked == [{"grant_type": ["client_credentials"], "scope": ["dicom.write"]}]
    monkeypatch.setattr(oauth, "time", SimpleNamespace(monotonic=lambda: time.monotonic() + 280))
    assert site.pacs().check() == []
    assert (len(site.asked), site.seen[-1], site.seen.count("Bearer token-1")) == (2, "Bearer token-2", 2)


def test_a_revoked_token_is_renewed_and_the_whole_object_sent_again(site, orthanc):
    site.pacs().check()
    site.valid = None
    (outcome,) = site.pacs().store([dicom_bytes(StudyInstanceUID="2.25.77")])
    assert (outcome.delivery, len(orthanc.files("2.25.77"))) == (Delivery.STORED, 1)
    assert site.seen[-2:] == ["Bearer token-1", "Bearer token-2"]


def test_a_pacs_that_denies_every_token_is_asked_only_twice(site):
    site.denies_all = True
    assert ("denied access" in str(site.pacs().check()[0]), len(site.seen)) == (True, 2)


def test_a_wrong_or_loose_secret_keeps_the_object_queued_and_is_never_quoted(site):
    site.secret.write_text("wr0ng")
    (denied,) = site.pacs().store([dicom_bytes()])
    site.secret.chmod(0o644)
    (loose,) = site.pacs().store([dicom_bytes()])
    assert (denied.delivery, loose.delivery, site.seen, len(site.asked)) == (Delivery.RETRY, Delivery.RETRY, [], 1)
    assert "Check the client ID" in str(denied.cause) and "chmod 600" in str(loose.cause)
    assert "wr0ng" not in str(denied.cause) + str(loose.cause)


@pytest.mark.parametrize(
    "body",
    [b"<html>", b"[]", b"{}", b'{"access_token": "a\\nb"}', b'{"access_token": "a", "token_type": "mac"}'],
)
def test_an_answer_without_a_usable_token_is_named(site, body):
    site.odd_answer = 200, {}, body
    assert ("gave no bearer token" in str(site.pacs().check()[0]), site.seen) == (True, [])


def test_the_secret_follows_no_redirect_and_no_proxy(site, web_server, monkeypatch):
    elsewhere = web_server(lambda path: (200, {}, b"{}"))
    monkeypatch.setenv("http_proxy", elsewhere.url)
    monkeypatch.setenv("no_proxy", "")
    site.odd_answer = 307, {"Location": f"{elsewhere.url}/token"}, b""
    assert ("redirects" in str(site.pacs().check()[0]), elsewhere.requests, len(site.asked)) == (True, [], 1)


def test_the_token_services_certificate_is_verified(site, certificates):
    with https_in_front_of(site.server_port, certificates.pacs) as port:
        assert "not trusted" in str(site.pacs(f"https://localhost:{port}/token").check()[0])
        assert "is not for" in str(site.pacs(f"https://{LOOPBACK}:{port}/token", certificates.desktop).check()[0])
        assert site.asked == []
        assert site.pacs(f"https://localhost:{port}/token", certificates.desktop).check() == []


def test_a_token_address_without_tls_is_refused_when_it_is_entered():
    with pytest.raises(SettingError, match="only over TLS"):
        OAuth("http://login.example.org/token", "bone-age")
    with pytest.raises(SettingError, match="go together"):
        WebServer("https://pacs.example.org", "oauth")
