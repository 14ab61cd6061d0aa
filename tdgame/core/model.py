"""Model files: tensors in safetensors, and everything else as JSON in its header."""

from __future__ import annotations

import dataclasses
import json
import math
import os
import uuid
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args

import numpy as np
from numpy.typing import DTypeLike, NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from tdgame.core.arrays import Tensors
from tdgame.core.errors import InputError, TdgameError
from tdgame.core.run import Budget, Point, Run, Unit
from tdgame.core.task import Task

FORMAT = 1


@dataclass
class Model:
    task: str
    agent: str  # the entry point that can load it
    settings: dict[str, Any]
    tensors: Tensors = field(repr=False)
    options: dict[str, Any] = field(default_factory=dict)  # the environment's arguments
    known_by_name: bool = True  # see Task
    run: Run | None = None  # None for a solution, which was not trained

    @classmethod
    def of(
        cls, task: Task, agent: str, settings: dict[str, Any], tensors: Tensors, run: Run | None
    ) -> Model:
        return cls(task.name, agent, settings, tensors, dict(task.options), task.known_by_name, run)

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
        header |= {"format": FORMAT, "run": self.run and dataclasses.asdict(self.run)}
        tensors = {name: np.ascontiguousarray(t) for name, t in header.pop("tensors").items()}
        content = save(tensors, {"tdgame": json.dumps(header)})
        draft = path.with_name(f".{uuid.uuid4().hex}.part")
        try:
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if not replace:
                path.touch(exist_ok=False)  # claims the name; the rename fills it at once
            draft.replace(path)
        except FileExistsError:
            raise
        except OSError as error:
            kept = " The previous file is unchanged." if replace and path.is_file() else ""
            raise TdgameError(f"Could not write {path}: {error.strerror}.{kept}") from error
        finally:
            draft.unlink(missing_ok=True)

    @classmethod
    def read(cls, path: Path, *, tensors: bool = True) -> Model:
        """Read a file, or only its header. Nothing in it is ever run."""
        if not path.is_file():
            raise InputError(f"There is no model file {path}. See your models with: tdgame list")
        try:
            with safe_open(path, "numpy") as file:
                header = json.loads(file.metadata()["tdgame"])
                if (version := header.pop("format")) > FORMAT:
                    raise InputError(
                        f"{path} is from a newer tdgame (format {version}). Upgrade to open it."
                    )
                names = file.keys() if tensors else []
                return cls._from_header(header, {name: file.get_tensor(name) for name in names})
        except InputError:
            raise
        except OSError as error:
            raise InputError(f"Could not read {path}: {error}.") from error
        except (SafetensorError, LookupError, TypeError, ValueError, AttributeError) as error:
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
        }
        if not all(isinstance(header[key], kind) for key, kind in kinds.items()):
            raise TypeError(header)
        run = header["run"] and _read_run(header["run"])
        return cls(**{key: header[key] for key in kinds}, tensors=tensors, run=run or None)


def _read_run(fields: dict[str, Any]) -> Run:
    curve = [Point(int(e), int(n), float(s), float(y)) for e, n, s, y in fields["curve"]]
    run = Run(**fields | {"budget": Budget(*fields["budget"]), "curve": curve})
    if not (
        all(isinstance(n, int) and n >= 0 for n in (run.seed, run.episodes, run.steps, run.workers))
        and 0 <= run.begun < run.budget.amount < math.inf
        and 0 <= run.seconds < math.inf
        and run.budget.unit in get_args(Unit)
        and isinstance(run.measure + run.route, str)
    ):
        raise ValueError(fields)
    return run
