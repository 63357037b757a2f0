import http.client
import json
import re
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

from devtools.harness import PATIENCE_SECONDS
from tests.waiting import eventually

TINY_APP = Path(__file__).with_name("tiny_app.py")
WEBSOCKET_PATH = "/_nicegui_ws/socket.io/?EIO=4&transport=websocket"
WEBSOCKET = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


def request(app, path="/", headers=None, method="GET", body=None):
    """Always to loopback, whatever the Host header says."""
    connection = http.client.HTTPConnection("127.0.0.1", app.port, timeout=60)
    try:
        connection.request(method, path, body, headers or {})
        response = connection.getresponse()
        text = response.read().decode(errors="replace")
        return SimpleNamespace(status=response.status, headers=response.headers, text=text)
    finally:
        connection.close()


def temporary_files(app):
    return [path for path in app.temporary.rglob("*") if path.is_file()]


def write_chrome_trace(path, launches):
    """A unitrace timeline of one kernel. Those of any length start with the same bytes."""
    events = [
        {"ph": "X", "pid": 1, "tid": 1, "name": "scale", "cat": "gpu_op", "ts": 100 + 10 * index, "dur": 5}
        for index in range(launches)
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"traceEvents": events}), encoding="utf-8")
    return path


@contextmanager
def forwarded(port):
    """Another local port that leads to `port`, as `ssh -L` makes."""

    def pump(source, target):
        with suppress(OSError):
            while chunk := source.recv(65536):
                target.sendall(chunk)
            target.shutdown(socket.SHUT_WR)

    class Forward(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", port), PATIENCE_SECONDS) as server:
                threading.Thread(target=pump, args=(self.request, server), daemon=True).start()
                pump(server, self.request)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Forward) as tunnel:
        tunnel.daemon_threads = True
        threading.Thread(target=tunnel.serve_forever, daemon=True).start()
        try:
            yield tunnel.server_address[1]
        finally:
            tunnel.shutdown()


def links(app, page):
    """Open a page of the tiny app as a new tab, and return the paths of its downloads by file name."""
    found = re.finditer(r"/_kernelfoundry/download/[\w-]{32}/([\w.]+)", request(app, page).text)
    return {match[1]: match[0] for match in found}


def used_link(app, writer):
    """Return the path of a download whose first copy has been sent, so that `writer` answers the next request."""
    path = links(app, f"/link/{writer}")[f"{writer}.html"]
    assert request(app, path).status == 200
    eventually(lambda: not temporary_files(app))
    return path
