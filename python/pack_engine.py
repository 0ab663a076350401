"""Builds the TypeScript engine, and packs it into the wheel."""

from __future__ import annotations

import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

from hatchling.builders.config import BuilderConfig
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PREPARE = "(await import('./scripts/prepare-checkout.mjs')).prepareCheckout()"
PARTS = [
    "dist",
    "examples",
    "python/ratchet_hooks",
    "package.json",
    "package-lock.json",
    "ratchet.schema.json",
    "scenario.schema.json",
]


def _unless_clutter(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
    """A run in an example's folder leaves a home, and perhaps keys."""
    name = Path(entry.name).name
    is_clutter = name.startswith(".") or name in ("__pycache__", "node_modules") or name.endswith(".d.ts")
    return None if is_clutter else entry


class PackEngine(BuildHookInterface[BuilderConfig]):
    def initialize(self, version: str, build_data: dict[str, dict[str, str]]) -> None:
        if shutil.which("node") is None:
            raise RuntimeError(
                "Ratchet's engine is built and run by Node 20.3 or later, which is not on PATH."
            )
        subprocess.run(["node", "--input-type=module", "-e", PREPARE], cwd=self.root, check=True)
        # An editable install uses the checkout's own build.
        if version == "editable":
            return
        self.scratch = tempfile.TemporaryDirectory()
        packed = Path(self.scratch.name) / "engine.tar.gz"
        with tarfile.open(packed, "w:gz") as archive:
            for part in PARTS:
                archive.add(Path(self.root) / part, part, filter=_unless_clutter)
        build_data["force_include"][str(packed)] = "ratchet/engine.tar.gz"
