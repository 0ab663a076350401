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
#: What the standard library, httpx, requests and the providers' clients call a lost connection.
_LOST = ("ConnectionError", "URLError", "TransportError")


def run(hook: Hook) -> None:
    """For `{command: [...]}`. What the hook prints goes to stderr, so that stdout holds the reply alone."""
    with contextlib.redirect_stdout(sys.stderr):
        reply = hook(sys.stdin.buffer.read().decode())
    print(reply)


def outage_status(error: BaseException | None, depth: int = 5) -> int | None:
    """The status of a provider's outage or refusal.

    It is passed on, so that Ratchet waits it out and doesn't score it.
    """
    if error is None or depth == 0:
        return None
    holders = (error, getattr(error, "response", None))
    statuses = [
        getattr(holder, name, None) for holder in holders for name in ("status_code", "status", "code")
    ]
    status = next((each for each in statuses if isinstance(each, int) and 400 <= each < 600), None)
    if status is not None:
        return status if status in _WORLD_STATUSES or status >= 500 else None
    if any(kind.__name__.endswith(_LOST) for kind in type(error).__mro__):
        return 503
    return outage_status(
        error.__cause__ or (None if error.__suppress_context__ else error.__context__), depth - 1
    )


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
                status, body = outage_status(error) or 200, json.dumps({"error": traceback.format_exc()})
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
