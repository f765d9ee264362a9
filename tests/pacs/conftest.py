from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from tests.pacs.servers import LOOPBACK, certificates, isolated_network, orthanc, ring, start_orthanc  # noqa: F401


@pytest.fixture
def web_server():
    """For answers that Orthanc never gives. Takes a function from the path to status, headers and body."""
    servers = []

    def start(answer):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                server.requests.append(self.headers)
                self.rfile.read(int(self.headers.get("Content-Length", 0)))
                status, headers, body = answer(self.path)
                self.send_response(status)
                for header in headers.items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(body)

            do_POST = do_GET

        servers.append(server := HTTPServer((LOOPBACK, 0), Handler))
        server.url, server.requests = f"http://{LOOPBACK}:{server.server_port}", []
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()
