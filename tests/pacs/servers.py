"""Real servers and clients for tests. Another test folder gets them from its own conftest.py:

    from tests.pacs.servers import certificates, isolated_network, orthanc, start_orthanc  # noqa: F401

Orthanc and DCMTK's servers bind every interface, so they start only where loopback is the only one.
"""

import json
import os
import shutil
import socket
import ssl
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from select import select
from socketserver import ThreadingTCPServer
from threading import Thread
from types import SimpleNamespace

import keyring
import pytest
import requests
from keyring.backend import KeyringBackend

from di_desktop.reports.dicom.objects import file_bytes
from di_desktop.settings.pacs import DimseServer, Listening, PacsSettings, Tls, WebServer

LOOPBACK = "127.0.0.1"
PROTOCOLS = ("get", "move", "web")
PLUGIN = Path("/usr/share/orthanc/plugins/libOrthancDicomWeb.so")
CAPTURES_ONLY = """[[TransferSyntaxes]]
[Plain]
TransferSyntax1 = LittleEndianImplicit
[[PresentationContexts]]
[Captures]
PresentationContext1 = SecondaryCaptureImageStorage\\Plain
[[Profiles]]
[Default]
PresentationContexts = Captures
"""
_ports = count(21000)  # below the range that outgoing connections draw from


def free_port():
    for port in _ports:
        with suppress(OSError), socket.create_server((LOOPBACK, port)):
            return port
    return None


def dcmtk(tool):
    """Its path. pynetdicom installs programs of the same names, which may come first on the PATH."""
    if not (dcmdump := shutil.which("dcmdump")):
        pytest.skip("needs dcmtk")
    return Path(dcmdump).with_name(tool)


def push(port, files, *options, title="XRAY", called="DI_DESKTOP"):
    """Starts DCMTK's storescu."""
    command = [dcmtk("storescu"), "-R", "-aet", title, "-aec", called, *options, LOOPBACK, str(port), *files]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env={"TCP_NODELAY": "1"})


def launch(command, port):
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env={"TCP_NODELAY": "1"})
    deadline = time.monotonic() + 30
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection((LOOPBACK, port)):
            return process
        time.sleep(0.02)
    process.kill()
    raise RuntimeError(f"{command[0]} did not start")


@contextmanager
def running(command, port):
    with launch(command, port) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def https_in_front_of(port, tls):
    """Yields the port of a TLS relay, like a reverse proxy. Debian 12's Orthanc crashes on its own HTTPS."""
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(tls.certificate, tls.key)

    def relay(request, *_):
        with (
            suppress(OSError),
            context.wrap_socket(request, server_side=True) as outer,
            socket.create_connection((LOOPBACK, port)) as inner,
        ):
            while content := (ready := select([outer, inner], [], [])[0][0]).recv(2**16):
                (inner if ready is outer else outer).sendall(content)

    with ThreadingTCPServer((LOOPBACK, 0), relay) as server:
        server.daemon_threads = True
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.server_address[1]
        server.shutdown()


class Orthanc:
    def __init__(self, folder, **options):
        self.dicom_port, self.http_port, self.listener_port = free_port(), free_port(), free_port()
        self._configuration = folder / "orthanc.json"
        self._http = requests.Session()
        self._http.trust_env = False
        is_tls = options.get("DicomTlsEnabled", False)
        client = {"AET": "DI_DESKTOP", "Host": LOOPBACK, "Port": self.listener_port, "UseDicomTls": is_tls}
        defaults = {
            "StorageDirectory": str(folder / "storage"),
            "Plugins": [str(PLUGIN)],
            "DicomAet": "ORTHANC",
            "DicomCheckCalledAet": True,
            "DicomPort": self.dicom_port,
            "HttpPort": self.http_port,
            "DicomModalities": {"desktop": client},
            "DefaultEncoding": "Utf8",
            "SyncStorageArea": False,
            "HttpThreadsCount": 4,
        }
        self._configuration.write_text(json.dumps(defaults | options))
        self.start()

    def start(self):
        self.process = launch([shutil.which("Orthanc") or "/usr/sbin/Orthanc", self._configuration], self.http_port)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def settings(self, protocol, **changes):
        """`protocol` is one of PROTOCOLS."""
        server = WebServer(f"http://{LOOPBACK}:{self.http_port}/dicom-web")
        if protocol != "web":
            server = DimseServer(LOOPBACK, self.dicom_port, "ORTHANC", protocol)
        listener = Listening(address=LOOPBACK, port=self.listener_port)
        return PacsSettings(**{"server": server, "listener": listener} | changes)

    def add(self, *files):
        """Datasets, or the bytes of files."""
        for file in files:
            self._ask("POST", "instances", data=file if isinstance(file, bytes) else file_bytes(file))

    def push(self, study_uid, modality="desktop"):
        """Sends a study to one of its DicomModalities, with our results in it. Raises HTTPError unless all is kept."""
        query = {"Level": "Study", "Query": {"StudyInstanceUID": study_uid}}
        self._ask("POST", f"modalities/{modality}/store", json=self._ask("POST", "tools/find", json=query).json())

    def files(self, study_uid):
        """The bytes of everything in a study, our results included."""
        query = {"Level": "Instance", "Query": {"StudyInstanceUID": study_uid}}
        return [
            self._ask("GET", f"instances/{each}/file").content
            for each in self._ask("POST", "tools/find", json=query).json()
        ]

    def _ask(self, method, path, **options):
        response = self._http.request(method, f"http://{LOOPBACK}:{self.http_port}/{path}", timeout=30, **options)
        response.raise_for_status()
        return response


@pytest.fixture(scope="session")
def isolated_network():
    ip = shutil.which("ip")
    links = json.loads(subprocess.check_output([ip, "-json", "link", "show", "up"])) if ip else []
    if [link["ifname"] for link in links if link] != ["lo"]:
        pytest.skip("needs a network of its own: unshare -rn sh -c 'ip link set lo up && pytest'")


@pytest.fixture(scope="module")
def start_orthanc(isolated_network, tmp_path_factory):
    """Takes options of Orthanc's configuration file."""
    if not PLUGIN.exists():
        pytest.skip("needs orthanc and orthanc-dicomweb")
    with ExitStack() as stack:

        def start(**options):
            server = Orthanc(tmp_path_factory.mktemp("orthanc"), **options)
            stack.callback(server.kill)
            return server

        yield start


@pytest.fixture(scope="module")
def orthanc(start_orthanc):
    """Shared by a module's tests, which tell their studies apart by patient ID."""
    return start_orthanc()


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    """`pacs` is issued to localhost and `desktop` is ours; each trusts the other. Nobody trusts `stranger`."""
    if not shutil.which("openssl"):
        pytest.skip("needs openssl")
    folder = tmp_path_factory.mktemp("certificates")
    made = {}
    own_config = ["-config", os.devnull, "-addext", "basicConstraints=critical,CA:TRUE"]  # Windows may have none.
    for name, trusted in (("pacs", "desktop"), ("desktop", "pacs"), ("stranger", "pacs")):
        key, certificate = folder / f"{name}.key", folder / f"{name}.pem"
        request = f"openssl req -x509 -newkey rsa:2048 -nodes -subj /CN={name} -addext subjectAltName=DNS:localhost"
        subprocess.run(
            [*request.split(), *own_config, "-keyout", key, "-out", certificate], check=True, capture_output=True
        )
        made[name] = Tls(str(folder / f"{trusted}.pem"), str(certificate), str(key))
    return SimpleNamespace(**made)


@pytest.fixture
def ring(monkeypatch):
    """In place of the user's own keyring."""

    class Memory(KeyringBackend):
        priority = 1
        viable = False

        def get_password(self, service, username):
            return kept.get((service, username))

        def set_password(self, service, username, password):
            kept[service, username] = password

        def delete_password(self, service, username):
            del kept[service, username]

    kept = {}
    monkeypatch.setattr(keyring, "get_keyring", Memory)
