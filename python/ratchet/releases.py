"""A library's stable version, as a lock file, the API or a home holds it."""

from __future__ import annotations

import hashlib
import json
import os
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

from .errors import InputError

_MALFORMED = (ValueError, KeyError, TypeError, AttributeError)


@dataclass
class Release:
    library: str
    #: How many records the ledger had, which says which of two is the later.
    record: int
    #: A folder has no text.
    texts: dict[str, str | None]

    def text(self, artifact: str | None) -> str:
        name = next(iter(self.texts)) if artifact is None and len(self.texts) == 1 else artifact
        if name is None or name not in self.texts:
            raise InputError(f"name one of the artifacts of library {self.library}: {', '.join(self.texts)}")
        found = self.texts[name]
        if found is None:
            raise InputError(f'{name} is a folder, and no text. Use "ratchet export".')
        return found


def _checked(text: str | None, sha256: str, where: str) -> str | None:
    if text is not None and hashlib.sha256(text.encode()).hexdigest() != sha256:
        raise InputError(f"{where} is not the text that was exported or stored")
    return text


def parse_release(content: bytes, source: str) -> Release:
    try:
        value = json.loads(content)
        if value["format"] != 1:
            raise InputError(f"{source} is in a later format. Upgrade Ratchet.")
        texts = {
            name: _checked(artifact.get("text"), artifact["sha256"], f"{source}: {name}")
            for name, artifact in value["artifacts"].items()
        }
        return Release(value["library"], value["record"], texts)
    except InputError:
        raise
    except _MALFORMED as error:
        raise InputError(f"{source} holds no release of a library: {error!r}") from error


def read_lock(path: Path, library: str) -> Release:
    try:
        release = parse_release(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"{path} can't be read: {error.strerror}") from error
    if release.library != library:
        raise InputError(f"{path} is of library {release.library}, and not {library}")
    return release


def read_home(home: Path, library: str) -> Release:
    """Adds up the ledger's records, of which each names only the artifacts that it moved."""
    url = os.environ.get("RATCHET_STORE") or (home / "store").as_uri()
    if not url.startswith("file:///"):
        raise InputError("Python reads only a store in a folder. For S3, use the API or a lock file.")
    store = Path(url2pathname(urlparse(url).path)) / (os.environ.get("RATCHET_TENANT") or "default")
    stable: dict[str, str] = {}
    folders: set[str] = set()
    try:
        records = sorted((store / "libraries" / library / "records").glob("*"))
        for path in records:
            record = json.loads(path.read_bytes())
            if record["format"] != 1:
                raise InputError(f"{path} is in a later format. Upgrade Ratchet.")
            entry = record["value"]["entry"]
            stable.update({name: revision["blob"] for name, revision in entry.get("stable", {}).items()})
            declared = entry.get("declarations", {}).items()
            folders.update(name for name, each in declared if each["strategy"] == "file-tree")
        if not stable:
            raise InputError(f"library {library} has no stable version in {home}")
        texts = {
            name: None
            if name in folders
            else _checked((store / "blobs" / blob[:2] / blob).read_bytes().decode(), blob, f"blob {blob}")
            for name, blob in stable.items()
        }
    except InputError:
        raise
    except (OSError, *_MALFORMED) as error:
        raise InputError(f"library {library} in {home} can't be read: {error}") from error
    return Release(library, len(records), texts)
