"""What the peers' runners share: the job, its split and a client for a served world's hooks."""

from __future__ import annotations

import json
import random
import socket
import sys
import threading
from contextlib import redirect_stdout
from dataclasses import dataclass
from http.client import HTTPConnection
from queue import LifoQueue
from typing import Any, Callable
from urllib.parse import urlsplit

Row = dict[str, str]


@dataclass(frozen=True)
class Job:
    url: str
    rows: list[Row]
    rewrites: bool
    slots: int
    calls: int
    seed: int
    settings: dict[str, Any]

    def split(self, validation: int | None) -> tuple[list[Row], list[Row]]:
        """Train and validation rows, from a seeded shuffle. Validation is a quarter unless told.

        Neither peer has a final test, so the quarter that Ratchet keeps for one is theirs to train on.
        """
        rows = random.Random(self.seed).sample(self.rows, len(self.rows))
        size = validation or len(rows) // 4
        return rows[size:], rows[:size]


class Hooks:
    """One kept-alive connection a slot, so a peer's own pools cannot exceed `slots` calls in flight."""

    def __init__(self, job: Job) -> None:
        self.calls = 0
        self._budget = job.calls
        self._steps = 0
        self._lock = threading.Lock()
        self._idle: LifoQueue[HTTPConnection] = LifoQueue()
        for _ in range(job.slots):
            self._idle.put(HTTPConnection(urlsplit(job.url).netloc))

    def agent(self, rendered: str, task: str) -> str:
        return self._post("/agent", {"task": {"input": task}, "rendered": rendered})["output"]

    def proposer(self, rendered: str, failed: list[str]) -> str:
        evidence = [{"task": {"input": task}} for task in failed]
        return self._post("/proposer", {"rendered": rendered, "evidence": evidence})["proposal"]

    def spent_after_step(self) -> bool:
        """A peer can only stop between its steps, so stop it at the one that ends nearest the budget."""
        self._steps += 1
        return self.calls + self.calls / self._steps / 2 >= self._budget

    def _post(self, path: str, body: dict[str, Any]) -> dict[str, str]:
        connection = self._idle.get()
        try:
            if connection.sock is None:
                connection.connect()
                # Headers and body are separate writes, which Nagle's algorithm would hold 40 ms apart.
                connection.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            with self._lock:
                self.calls += 1
            connection.request("POST", path, json.dumps(body), {"content-type": "application/json"})
            return json.load(connection.getresponse())
        except Exception:
            connection.close()
            raise
        finally:
            self._idle.put(connection)


def main(optimise: Callable[[Job, Hooks], tuple[str, float]]) -> None:
    """Reads a job from standard input, and prints the final text and the peer's own score for it."""
    job = Job(**json.load(sys.stdin))
    with redirect_stdout(sys.stderr):
        text, reported = optimise(job, Hooks(job))
    print(json.dumps({"text": text, "reported": reported}))
