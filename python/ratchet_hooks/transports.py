"""Serves hooks as a command or over HTTP."""

from __future__ import annotations

import contextlib
import json
import sys
import traceback
from collections.abc import Mapping
from typing import TYPE_CHECKING

from .hooks import Hook

if TYPE_CHECKING:
    from http.server import ThreadingHTTPServer

_WORLD_STATUSES = (401, 402, 403, 408, 429)


def run(hook: Hook) -> None:
    """For `{command: [...]}`. What the hook prints goes to stderr, so that stdout holds the reply alone."""
    with contextlib.redirect_stdout(sys.stderr):
        reply = hook(sys.stdin.buffer.read().decode())
    print(reply)


def _status_of(error: Exception) -> int:
    """A provider's outage is passed on, so that Ratchet waits it out and doesn't score it."""
    status = getattr(error, "status_code", None)
    if isinstance(status, int) and (status in _WORLD_STATUSES or status >= 500):
        return status
    lost = any(kind.__name__.endswith("ConnectionError") for kind in type(error).__mro__)
    return 503 if lost else 200


def http_server(hooks: Mapping[str, Hook], port: int = 0, host: str = "127.0.0.1") -> ThreadingHTTPServer:
    """For `{http: URL}`: each hook at /NAME. Call `serve_forever()` on the result."""
    # Imported here, since a command would pay for it on every turn.
    from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
            hook = hooks.get(self.path.partition("?")[0].strip("/"))
            try:
                status, body = (200, hook(request)) if hook else (404, json.dumps({"error": "no such hook"}))
            except Exception as error:
                status, body = _status_of(error), json.dumps({"error": traceback.format_exc()})
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body.encode())

        def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
            """A run makes thousands of calls."""

    class Server(ThreadingHTTPServer):
        request_queue_size = 1024

    return Server((host, port), Handler)
