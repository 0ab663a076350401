"""Runs the engine as a child process, and answers its calls. Each side writes lines of JSON."""

from __future__ import annotations

import contextlib
import contextvars
import json
import queue
import subprocess
import sys
import threading
import traceback
from collections.abc import Mapping
from typing import IO, Callable, cast

from ratchet_hooks.messages import Json
from ratchet_hooks.transports import outage_status

from . import engine
from .errors import InputError, RatchetError

Message = dict[str, Json]
#: Takes a hook's request, and gives a hook's reply.
Handler = Callable[[Message], Message]

_BAD_INPUT = 2


class Bridge:
    def __init__(self, opening: Message, handlers: Mapping[str, Handler], hear: Callable[[Message], None]):
        self._handlers = handlers
        self._hear = hear
        self._context = contextvars.copy_context()
        self._lock = threading.Lock()
        self._lines: queue.Queue[tuple[str, str | None]] = queue.Queue()
        self._error: list[str] = []
        self._open = 2
        self._result: Message | None = None
        pipe = subprocess.PIPE
        # In a session of its own, a Ctrl-C reaches it only through us. If we die, its stdin closes and it
        # pauses.
        self._process = subprocess.Popen(
            [*engine.command(), "bridge"], stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        )
        for name, stream in (("out", self._process.stdout), ("err", self._process.stderr)):
            threading.Thread(target=self._read, args=(name, stream), daemon=True).start()
        self._send(opening)

    def finish(self) -> Message:
        """The run's last message.

        At a first Ctrl-C it waits for the calls in flight, and at a second it doesn't.
        """
        try:
            try:
                self._listen()
            except KeyboardInterrupt:
                _say("Stopping once the calls in flight have ended. Interrupt again to stop now.")
                self._send({"stop": True})
                self._listen()
                _say("Nothing is lost. The same call continues the run.")
                raise
        finally:
            with self._lock, contextlib.suppress(OSError):
                cast("IO[bytes]", self._process.stdin).close()
        status = self._process.wait()
        if self._result is not None:
            return self._result
        reason = "\n".join(self._error).removeprefix("error: ") or f"the engine ended with status {status}"
        raise (InputError if status == _BAD_INPUT else RatchetError)(reason)

    def _read(self, name: str, stream: IO[bytes]) -> None:
        with stream:
            for line in stream:
                text = line.decode(errors="replace").rstrip("\n")
                # Calls are begun here, where no KeyboardInterrupt can come between a line and its answer.
                if name == "out" and text.startswith('{"type":"call"'):
                    context = self._context.copy()
                    threading.Thread(target=context.run, args=(self._answer, text), daemon=True).start()
                elif name == "out" and text.startswith('{"type":"opened"'):
                    self._hear(json.loads(text))
                else:
                    self._lines.put((name, text))
        self._lines.put((name, None))

    def _listen(self) -> None:
        """In the caller's thread, so that a notebook shows the progress under the right cell."""
        while self._open > 0:
            name, line = self._lines.get()
            if line is None:
                self._open -= 1
            elif name == "err" and (self._error or line.startswith("error: ")):
                self._error.append(line)
            elif name == "err":
                _say(line)
            elif line.startswith('{"type":"result"'):
                self._result = json.loads(line)
            else:
                self._hear(json.loads(line))

    def _answer(self, line: str) -> None:
        call = json.loads(line)
        answer: Message
        try:
            answer = {"reply": self._handlers[call["role"]](call["request"])}
        except InputError as error:
            answer = {"fault": str(error)}
        except BaseException as error:
            status = outage_status(error)
            answer = {"status": status, "message": str(error)} if status else {"reply": failure()}
        self._send({"id": call["id"], **answer})

    def _send(self, message: Message) -> None:
        stdin = cast("IO[bytes]", self._process.stdin)
        # If the engine has ended, its own last words say why.
        with self._lock, contextlib.suppress(OSError, ValueError):
            stdin.write(json.dumps(message).encode() + b"\n")
            stdin.flush()


def failure() -> Message:
    """The exception that is being handled, with the user's own frames."""
    kind, error, frames = sys.exc_info()
    while frames and frames.tb_next and frames.tb_frame.f_globals.get("__package__") == __package__:
        frames = frames.tb_next
    return {"error": "".join(traceback.format_exception(kind, error, frames)).strip()}


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
