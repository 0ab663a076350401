"""Reads a library's stable version in an application. It needs neither Node nor the engine."""

from __future__ import annotations

import contextlib
import hashlib
import json
import logging
import os
import re
import tempfile
import threading
import time
import urllib.error
import urllib.request
from dataclasses import dataclass, field
from http.client import HTTPException
from pathlib import Path
from typing import Callable, Union

from .engine import cache_folder
from .errors import InputError, RatchetError
from .releases import Release, parse_release, read_home, read_lock

_Path = Union[str, "os.PathLike[str]"]
_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,79}")
_log = logging.getLogger("ratchet")


@dataclass
class _Source:
    key: str
    read: Callable[[], Release]
    #: What an earlier process kept, for one that starts while the source is down.
    recall: Callable[[], Release | None] = field(default=lambda: None)


@dataclass
class _Kept:
    release: Release | None = None
    asked_at: float = float("-inf")
    asking: threading.Lock = field(default_factory=threading.Lock)


_kept: dict[str, _Kept] = {}


def load_prompt(
    library: str,
    *,
    artifact: str | None = None,
    url: str | None = None,
    token: str | None = None,
    lock: _Path | None = None,
    home: _Path | None = None,
    max_age_seconds: float = 60,
    timeout_seconds: float = 3,
) -> str:
    """The text of a library's `stable` version, from the API, a lock file or a home.

    Once it has had one, it serves that whenever the source fails, and logs a warning to "ratchet". With both
    `url` and `lock`, the lock is served until the API has answered.
    """
    if not _NAME.fullmatch(library):
        raise InputError(f"{library!r} is not a library's name")
    source = _source_of(library, url, token, lock, home, timeout_seconds)
    kept = _kept.setdefault(source.key, _Kept())
    # One thread waits for the source, and the others go on with what there is.
    if kept.asking.acquire(blocking=kept.release is None):
        try:
            if kept.release is None or time.monotonic() - kept.asked_at >= max_age_seconds:
                _refresh(kept, source)
        finally:
            kept.asking.release()
    assert kept.release is not None
    return kept.release.text(artifact)


def _refresh(kept: _Kept, source: _Source) -> None:
    try:
        kept.release = source.read()
    except RatchetError as error:
        kept.release = kept.release or source.recall()
        if kept.release is None:
            raise
        _log.warning("Ratchet serves the last good prompt, because %s", error)
    finally:
        kept.asked_at = time.monotonic()


def _source_of(
    library: str, url: str | None, token: str | None, lock: _Path | None, home: _Path | None, timeout: float
) -> _Source:
    if home is not None and (lock is not None or url is not None):
        raise InputError("give a home, or else a lock or a url")
    if url is None and lock is None and home is None:
        url = os.environ.get("RATCHET_URL") or None
    if url is not None:
        return _from_api(library, url, token or _token(), lock, timeout)
    if token is not None:
        raise InputError("a token is for the API: give its url too")
    if lock is not None:
        path = Path(lock).resolve()
        return _Source(f"lock {library} {path}", lambda: read_lock(path, library))
    folder = Path(home or os.environ.get("RATCHET_HOME") or ".ratchet").resolve()
    return _Source(f"home {library} {folder}", lambda: read_home(folder, library))


def _token() -> str | None:
    file = os.environ.get("RATCHET_TOKEN_FILE")
    return (Path(file).read_text() if file else os.environ.get("RATCHET_TOKEN", "")).strip() or None


def _from_api(library: str, url: str, token: str | None, lock: _Path | None, timeout: float) -> _Source:
    if not re.match(r"https?://", url):
        raise InputError(f'the url is "{url}", but must begin with http:// or https://')
    address = f"{url.rstrip('/')}/v1/libraries/{library}/stable"
    # The token decides the tenant, so another token's answer may be another prompt.
    key = hashlib.sha256(json.dumps([address, token], separators=(",", ":")).encode()).hexdigest()
    copy = cache_folder() / "prompts" / f"{key}.json"

    def read() -> Release:
        request = urllib.request.Request(address)
        if token is not None:
            request.add_unredirected_header("Authorization", f"Bearer {token}")
        try:
            with urllib.request.urlopen(request, timeout=timeout) as response:
                body: bytes = response.read()
        except urllib.error.HTTPError as error:
            raise RatchetError(
                f"{url} answered {error.code} for library {library}: {error.reason}"
            ) from error
        except (OSError, HTTPException) as error:
            raise RatchetError(f"{url} does not answer: {error}") from error
        release = parse_release(body, f"the answer of {url}")
        # A read-only disk loses only the copy for the next process.
        with contextlib.suppress(OSError):
            copy.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=copy.parent, delete=False) as staged:
                staged.write(body)
            os.replace(staged.name, copy)
        return release

    def recall() -> Release | None:
        found = []
        for path in [copy] if lock is None else [copy, Path(lock)]:
            with contextlib.suppress(RatchetError):
                found.append(read_lock(path, library))
        return max(found, key=lambda release: release.record, default=None)

    return _Source(key, read, recall)
