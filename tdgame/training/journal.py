"""Keeps the finished runs of a comparison on disk, until the comparison is finished too."""

from __future__ import annotations

import hashlib
import json
import logging
import os
import shutil
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save

from tdgame.core.arrays import Tensors
from tdgame.core.errors import TdgameError
from tdgame.storage.atomic import write_atomically
from tdgame.storage.model import DAMAGE
from tdgame.storage.store import home
from tdgame.training.batches import Batch

_SAVE_EVERY = 3  # seconds, so that a quick comparison never touches the disk
_LOG = logging.getLogger("tdgame")


class Journal:
    """A folder for each plan, with a file for each group of batches. No plan, no folder."""

    def __init__(self, plan: Any, seeds: range, total: int) -> None:
        digest = hashlib.sha256(json.dumps(plan, default=repr).encode()).hexdigest()[:16]
        self._folder = None if plan is None else home() / "comparisons" / digest
        self.seeds, self._total = seeds, total
        self.done: set[tuple[int, int]] = set()  # variants' numbers, with seeds
        self._batches: dict[int, list[Batch]] = {}
        self._unsaved: list[tuple[int, Batch]] = []
        self._saved_at = time.monotonic()
        self._code = _code_versions() if self._folder else {}  # now, before anyone edits it

    def __enter__(self) -> Journal:
        for file in sorted(self._folder.glob("*.safetensors")) if self._folder else ():
            with suppress(OSError, *DAMAGE):  # what cannot be read is run again
                self._read(file)
        self._unsaved.clear()
        if self.done:
            _LOG.info("Going on from %s of %s runs.", f"{len(self.done):,}", f"{self._total:,}")
        return self

    def __exit__(self, kind: type[BaseException] | None, *rest: Any) -> None:
        if self._folder and kind is None:
            shutil.rmtree(self._folder, ignore_errors=True)
        elif self._folder and self.done and self._save():
            kept = f"{len(self.done):,} of {self._total:,}"
            _LOG.warning("%s runs are kept. Repeat the comparison to go on from them.", kept)

    def add(self, number: int, batch: Batch) -> None:
        self._keep(number, batch)
        if time.monotonic() > self._saved_at + _SAVE_EVERY and len(self.done) < self._total:
            self._save()

    def batches(self, number: int) -> list[Batch]:
        return sorted(self._batches[number], key=lambda batch: batch.seeds[0])

    def _keep(self, number: int, batch: Batch) -> None:
        if self.done.isdisjoint(runs := [(number, seed) for seed in batch.seeds]):
            self._batches.setdefault(number, []).append(batch)
            self._unsaved.append((number, batch))
            self.done.update(runs)

    def _save(self) -> bool:
        if not (self._folder and self._unsaved):
            return bool(self._folder)
        tensors: Tensors = {}
        rows = []
        for row, (number, batch) in enumerate(self._unsaved):
            arrays = batch.finals, batch.matches, *batch.curves.values()
            tensors |= {f"{row}.{k}": np.ascontiguousarray(a) for k, a in enumerate(arrays)}
            rows.append([number, batch.seeds[0], list(batch.curves), batch.seconds, batch.route])
        header = json.dumps({"seed": self.seeds[0], "code": self._code, "batches": rows})
        self._saved_at = time.monotonic()
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            file = self._folder / f"{uuid.uuid4().hex}.safetensors"
            write_atomically(file, save(tensors, {"tdgame": header}))
        except (OSError, TdgameError) as error:
            _LOG.warning("The finished runs cannot be kept in %s: %s", self._folder, error)
            return False
        self._unsaved.clear()
        return True

    def _read(self, file: Path) -> None:
        with safe_open(file, "numpy") as opened:
            header = json.loads(opened.metadata()["tdgame"])
            is_stale = any(_version(path) != version for path, version in header["code"].items())
            if is_stale or (self.done and header["seed"] != self.seeds[0]):
                return
            self.seeds = range(header["seed"], header["seed"] + len(self.seeds))
            for row, (number, first, measures, seconds, route) in enumerate(header["batches"]):
                names = (f"{row}.{k}" for k in range(2 + len(measures)))
                finals, matches, *curves = map(opened.get_tensor, names)
                by_measure = dict(zip(measures, curves, strict=True))
                seeds = range(first, first + len(finals))
                self._keep(number, Batch(seeds, by_measure, finals, matches, seconds, route))


def _code_versions() -> dict[str, int]:
    """Date all imported code, so that runs from before an edit or an upgrade are not reused."""
    modules = [module for name, module in list(sys.modules.items()) if "_main__" not in name]
    files = (getattr(module, "__dict__", {}).get("__file__") for module in modules)
    return {file: _version(file) for file in files if isinstance(file, str)}


def _version(file: str) -> int:
    try:
        return os.stat(file).st_mtime_ns  # noqa: PTH116 - a Path for each module would be slow
    except OSError:
        return 0
