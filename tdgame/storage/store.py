"""The user's models, in their data folder or under $TDGAME_HOME."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from tdgame.core.errors import InputError
from tdgame.core.task import Task
from tdgame.storage.model import Model


def home() -> Path:
    return Path(os.environ.get("TDGAME_HOME") or user_data_path("tdgame", False)).expanduser()


def saved_models() -> Iterator[tuple[Path, Model]]:
    """Yield each readable model's file and header, the latest first."""
    found = []
    for path in (home() / "models").glob("*.safetensors"):
        with suppress(InputError):
            found.append((path, Model.read(path, tensors=False)))
    # Copying or touching a file changes its date, which so orders only models that record none.
    yield from sorted(found, key=lambda item: (item[1].made, stamp(item[0])), reverse=True)


def find_saved(name: str) -> Path | None:
    """Find one of the user's models by the name that `tdgame list` gives it, or its file's."""
    files = (home() / "models").glob("*.safetensors")
    return next((p for p in files if name.lower() in (p.stem.lower(), p.name.lower())), None)


def trained_models(task: Task) -> list[tuple[Path, Model]]:
    """List the files and headers of a task's models, the latest first."""
    saved = list(saved_models())
    found = [(path, model) for path, model in saved if model.run and model.is_for(task)]
    numbers, readable = numbered_files(home() / "models", file_stem(task.name)), dict(saved)
    for path, number in numbers.items():
        if path not in readable and (not found or number > numbers.get(found[0][0], 0)):
            logging.getLogger("tdgame").warning("Skipped %s, which is damaged or unreadable.", path)
    return found


def latest_trained(task: Task) -> Path | None:
    return next((path for path, _ in trained_models(task)), None)


def file_stem(task: str) -> str:
    return re.sub(r"[^\w.-]+", "-", task)


def numbered_files(folder: Path, stem: str) -> dict[Path, int]:
    """Find the files called STEM-N.safetensors, and their numbers."""
    name = re.compile(re.escape(stem) + r"-(\d{1,9})\.safetensors")
    return {
        path: int(found[1]) for path in folder.glob("*") if (found := name.fullmatch(path.name))
    }


def stamp(path: Path) -> tuple[int, ...]:
    """Tell one version of a file from another. Later ones sort later, and a missing one is ()."""
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_ino, status.st_size
