"""Finds the TypeScript engine, and installs what it needs the first time."""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from .errors import RatchetError

_PACKED = Path(__file__).parent / "engine.tar.gz"
_MAIN = "dist/cli/main.js"
_OLDEST_NODE = (20, 3)
_INSTALL = ["ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]


def _program(name: str) -> str:
    found = shutil.which(name)
    if found is None:
        raise RatchetError(f'Ratchet needs Node 20.3 or later, and "{name}" is not on PATH.')
    return found


def _node() -> str:
    node = _program("node")
    version = subprocess.run([node, "--version"], capture_output=True, text=True, check=True).stdout.strip()
    if tuple(int(part) for part in version.lstrip("v").split(".")[:2]) < _OLDEST_NODE:
        raise RatchetError(f"Ratchet needs Node 20.3 or later, and {node} is {version}.")
    return node


def cache_folder() -> Path:
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("RATCHET_CACHE") or caches / "ratchet").resolve()


def _installed() -> Path:
    cache = cache_folder()
    folder = cache / f"engine-{hashlib.sha256(_PACKED.read_bytes()).hexdigest()[:16]}"
    if folder.exists():
        return folder
    print(f"Installing Ratchet's engine in {folder}. This happens once.", file=sys.stderr)
    cache.mkdir(parents=True, exist_ok=True)
    # It gets its name only when it is whole, so an install that is interrupted leaves nothing that looks
    # like one.
    with tempfile.TemporaryDirectory(dir=cache) as scratch:
        staged = Path(scratch) / "engine"
        staged.mkdir()
        subprocess.run([_program("tar"), "-xzf", _PACKED, "-C", staged], check=True)
        done = subprocess.run([_program("npm"), *_INSTALL], cwd=staged, capture_output=True, text=True)
        if done.returncode != 0:
            raise RatchetError(f"npm could not install the engine's dependencies:\n{done.stderr.strip()}")
        try:
            staged.rename(folder)
        except OSError:
            # Another process was quicker.
            if not folder.exists():
                raise
    return folder


def command() -> list[str]:
    """What starts the `ratchet` command: the wheel's own engine, or in a clone the clone's."""
    node = _node()
    main = (_installed() if _PACKED.exists() else Path(__file__).parents[2]) / _MAIN
    if not main.exists():
        raise RatchetError(f'{main} has not been built. Run "npm run prepare" in the clone.')
    return [node, str(main)]


def main() -> None:
    """The `ratchet` command, for those who installed with pip."""
    try:
        argv = command()
    except RatchetError as error:
        sys.exit(f"error: {error}")
    os.execv(argv[0], [*argv, *sys.argv[1:]])
