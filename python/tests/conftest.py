import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@pytest.fixture
def provider(monkeypatch, tmp_path):
    """Serves a mock of OpenAI's chat API, whose `answer(system, user)` the test gives, and gives the test a
    home.
    """
    servers = []

    def serve(answer):
        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                messages = json.loads(self.rfile.read(int(self.headers["content-length"])))["messages"]
                message = {
                    "role": "assistant",
                    "content": answer(messages[0]["content"], messages[-1]["content"]),
                }
                choices = [{"index": 0, "message": message, "finish_reason": "stop"}]
                usage = {"prompt_tokens": 20, "completion_tokens": 5, "total_tokens": 25}
                reply = {"id": "1", "object": "chat.completion", "created": 1, "model": "mock"}
                body = json.dumps({**reply, "choices": choices, "usage": usage}).encode()
                self.send_response(200)
                self.send_header("content-type", "application/json")
                self.send_header("content-length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=servers[-1].serve_forever, daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{servers[-1].server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "mock")
        monkeypatch.setenv("RATCHET_HOME", str(tmp_path / "home"))
        monkeypatch.setenv("RATCHET_KEYS", str(tmp_path / "keys"))

    yield serve
    for server in servers:
        server.shutdown()
