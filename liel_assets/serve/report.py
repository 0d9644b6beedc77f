"""The report at an address of its own, since a browser follows no link from the Dagster UI to a file."""

import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


@contextmanager
def serving_report(report: Path, host: str) -> Iterator[str]:
    """Yields the address. It cannot be guessed, so only those who can see the UI can read the report."""
    path = f"/{secrets.token_urlsafe(16)}/report.html"

    class ReportHandler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.path != path or not report.exists():
                self.send_error(HTTPStatus.NOT_FOUND, explain="No report is here. Materialize liel/report")
                return
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(report.read_bytes())

        def log_message(self, format: str, *arguments: object) -> None:
            pass

    class ReportServer(ThreadingHTTPServer):
        address_family = socket.AF_INET6 if ":" in host else socket.AF_INET

    name = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    with ReportServer((host, 0), ReportHandler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://{name}:{server.server_port}{path}"
        finally:
            server.shutdown()
