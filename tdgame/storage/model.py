"""Model files: tensors in safetensors, and everything else as JSON in its header."""

from __future__ import annotations

import dataclasses
import json
import math
import time
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args

import numpy as np
from numpy.typing import DTypeLike, NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from tdgame.core.arrays import Tensors
from tdgame.core.errors import InputError
from tdgame.core.run import Budget, MatchResult, Point, Run, Unit
from tdgame.core.task import Difference, Task
from tdgame.storage.atomic import write_atomically

FORMAT = 1
_COUNTLESS = 2**62  # no run counts so far, and compiled counters could overflow beyond it
# What reading arbitrary bytes, and then arbitrary JSON, can raise.
DAMAGE = (
    *(SafetensorError, LookupError, TypeError, ValueError),
    *(AttributeError, OverflowError, RecursionError),
)


@dataclass
class Model:
    task: str
    agent: str  # the entry point that can load it
    settings: dict[str, Any]
    tensors: Tensors = field(repr=False)
    options: dict[str, Any] = field(default_factory=dict)  # see Task, for these two
    known_by_name: bool = True
    run: Run | None = None  # None for a solution, which was not trained
    made: float = 0  # when, in Unix time; 0 in a file that does not say
    fingerprint: dict[str, str] = field(default_factory=dict)  # see Task; empty in older files
    # The file or class of a learner that is not installed. Only the user may name it: it is
    # neither written nor read, so that a model file never causes an import.
    learner: Any = None

    @classmethod
    def of(
        cls, task: Task, agent: str, settings: dict[str, Any], tensors: Tensors, run: Run | None
    ) -> Model:
        described = dict(task.options), task.known_by_name
        made, fingerprint = time.time(), dict(task.fingerprint)
        return cls(task.name, agent, settings, tensors, *described, run, made, fingerprint)

    def differs_from(self, task: Task) -> Difference | None:
        return task.differs_from(self.task, self.options, self.fingerprint)

    def is_for(self, task: Task) -> bool:
        """Say whether it may be chosen for a task without being named."""
        if task.known_by_name:
            # An altered environment object keeps its id, and may have no fingerprint to tell by.
            is_doubtful = task.kind != "game" and not (self.known_by_name or self.fingerprint)
            if is_doubtful or self.task != task.name:
                return False
        return self.differs_from(task) is None

    @property
    def is_finished(self) -> bool:
        return self.run is None or self.run.finished

    def tensor(
        self,
        name: str,
        dtype: DTypeLike,
        *shape: int | None,
        within: tuple[float, float] | None = None,
    ) -> NDArray[Any]:
        """Return a tensor that has this type, shape (None is any length) and finite range."""
        tensor = self.tensors.get(name)
        if (
            tensor is None
            or tensor.dtype != dtype
            or tensor.ndim != len(shape)
            or any(want not in (None, got) for want, got in zip(shape, tensor.shape, strict=True))
            or not np.isfinite(tensor).all()
            or (within and not ((within[0] <= tensor) & (tensor <= within[1])).all())
        ):
            raise InputError(
                f"The model's {name!r} is damaged or does not fit {self.task}. Train a new one."
            )
        return tensor

    def write(self, path: Path, *, replace: bool = True) -> None:
        """Write atomically: a failure leaves what was there. Raises FileExistsError if it must."""
        header = {f.name: getattr(self, f.name) for f in dataclasses.fields(self)}
        del header["learner"]
        header |= {"format": FORMAT, "run": self.run and dataclasses.asdict(self.run)}
        # Beside `run`, in which the first release allows no new key.
        header["matches"] = header["run"].pop("matches") if self.run else []
        tensors = {name: np.ascontiguousarray(t) for name, t in header.pop("tensors").items()}
        header["checksum"] = _checksum(tensors)
        write_atomically(path, save(tensors, {"tdgame": json.dumps(header)}), replace=replace)

    @classmethod
    def read(cls, path: Path, *, tensors: bool = True) -> Model:
        """Read a file, or only its header. Nothing in it is ever run."""
        try:
            if not path.is_file():
                raise InputError(
                    f"There is no model file {path}. See your models with: tdgame list"
                )
            with safe_open(path, "numpy") as file:
                header = json.loads(file.metadata()["tdgame"])
                if (version := header["format"]) > FORMAT:
                    raise InputError(
                        f"{path} is from a newer tdgame (format {version}). Upgrade to open it."
                    )
                found = {name: file.get_tensor(name) for name in (file.keys() if tensors else [])}
            if tensors and "checksum" in header and header["checksum"] != _checksum(found):
                raise ValueError("checksum")
            return cls._from_header(header, found)
        except InputError:
            raise
        except OSError as error:
            raise InputError(f"Could not read {path}: {error.strerror or error}.") from error
        except DAMAGE as error:
            raise InputError(
                f"{path} is cut off, damaged, or not a tdgame model. Copy or train it again."
            ) from error

    @classmethod
    def _from_header(cls, header: dict[str, Any], tensors: Tensors) -> Model:
        kinds = {
            "task": str,
            "agent": str,
            "settings": dict,
            "options": dict,
            "known_by_name": bool,
            "fingerprint": dict,
        }
        header.setdefault("fingerprint", {})
        if not all(isinstance(header[key], kind) for key, kind in kinds.items()):
            raise TypeError(header)
        # Messages quote these, and `--json` prints them.
        if header["format"] != FORMAT or not (header["task"] + header["agent"]).isprintable():
            raise ValueError(header)
        json.dumps(header["settings"], allow_nan=False)
        run = None if header["run"] is None else _read_run(header["run"], header.get("matches", []))
        if not math.isfinite(made := float(header.get("made", 0))):
            raise ValueError(header)
        return cls(**{key: header[key] for key in kinds}, tensors=tensors, run=run, made=made)


def _checksum(tensors: Tensors) -> int:
    """Return the CRC-32 of the tensors' bytes, in the order of their names."""
    checksum = 0
    for name in sorted(tensors):
        checksum = zlib.crc32(tensors[name].data, checksum)
    return checksum


def _read_run(fields: dict[str, Any], matches: list[Any]) -> Run:
    curve = [Point(int(e), int(n), float(s), float(y)) for e, n, s, y in fields["curve"]]
    run = dataclasses.replace(Run(**fields), budget=Budget(*fields["budget"]), curve=curve)
    run.matches = [MatchResult(int(games), *map(float, rest)) for games, *rest in matches]
    (amount, unit), counts = run.budget, (run.episodes, run.steps, run.workers)
    if not (
        all(type(n) is int and 0 <= n < _COUNTLESS for n in counts)
        and type(run.seed) is int
        and 0 <= run.seed < 2**63
        and unit in get_args(Unit)
        and 0 <= run.begun < amount < _COUNTLESS
        and run.begun <= getattr(run, unit)
        and (unit == "seconds" or amount == int(amount))
        and 0 <= run.seconds < _COUNTLESS
        and all(math.isfinite(number) for row in (*curve, *run.matches) for number in row)
        and len(run.matches) <= len(curve)
        and (run.measure + run.route).isprintable()
    ):
        raise ValueError(fields)
    return run
