"""Serves the site from memory, to this machine alone."""

from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import PurePosixPath

from csp._override import override

# Not from `mimetypes`, which on Windows may call JavaScript plain text.
TYPES = {
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".json": "application/json",
    ".wasm": "application/wasm",
}


def loopback_server(files: dict[str, bytes], port: int) -> ThreadingHTTPServer:
    """It is listening, and answers once `serve_forever` is called. Port 0 is any free one."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            name = self.path.partition("?")[0].removeprefix("/") or "index.html"
            if name not in files:
                self.send_error(HTTPStatus.NOT_FOUND)
                return
            kind = TYPES.get(PurePosixPath(name).suffix, "application/octet-stream")
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(files[name])))
            self.end_headers()
            self.wfile.write(files[name])

        @override
        def handle(self) -> None:
            with suppress(ConnectionError):  # the page was closed or reloaded while it loaded
                super().handle()

        @override
        def log_message(self, format: str, *args: object) -> None:
            pass

    try:
        return ThreadingHTTPServer(("127.0.0.1", port), Handler)
    except OSError as error:
        raise ValueError(
            f"cannot serve on port {port} ({error.strerror}): choose another with --port"
        ) from None
