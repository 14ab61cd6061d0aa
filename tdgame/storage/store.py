"""The user's models, in their data folder or under $TDGAME_HOME."""

import itertools
import logging
import os
import re
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from tdgame.core.errors import InputError, TdgameError
from tdgame.core.paths import typed_path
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
    yield from sorted(found, key=lambda item: (item[1].made, _stamp(item[0])), reverse=True)


def find_saved(name: str) -> Path | None:
    """Find one of the user's models by the name that `tdgame list` gives it, or its file's."""
    files = (home() / "models").glob("*.safetensors")
    return next((p for p in files if name.lower() in (p.stem.lower(), p.name.lower())), None)


def trained_models(task: Task) -> list[tuple[Path, Model]]:
    """List the files and headers of a task's models, the latest first."""
    saved = list(saved_models())
    found = [(path, model) for path, model in saved if model.run and model.is_for(task)]
    numbers, readable = _numbered(home() / "models", _stem(task.name)), dict(saved)
    for path, number in numbers.items():
        if path not in readable and (not found or number > numbers.get(found[0][0], 0)):
            logging.getLogger("tdgame").warning("Skipped %s, which is damaged or unreadable.", path)
    return found


def latest_trained(task: Task) -> Path | None:
    return next((path for path, _ in trained_models(task)), None)


def _stem(task: str) -> str:
    return re.sub(r"[^\w.-]+", "-", task)


def _numbered(folder: Path, stem: str) -> dict[Path, int]:
    """Find the files called STEM-N.safetensors, and their numbers."""
    name = re.compile(re.escape(stem) + r"-(\d{1,9})\.safetensors")
    return {
        path: int(found[1]) for path in folder.glob("*") if (found := name.fullmatch(path.name))
    }


def _stamp(path: Path) -> tuple[int, ...]:
    """Tell one version of a file from another. Later ones sort later, and a missing one is ()."""
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_ino, status.st_size


class Destination:
    """Where a run saves: checked before the work, taken at the first save, and then kept."""

    def __init__(
        self,
        out: str | os.PathLike[str] | None = None,
        *,
        force: bool = False,
        resumed: bool = False,
    ) -> None:
        """Save to `out`, or else to a new file in the user's folder.

        With `force`, a finished model replaces the file that is there, and checkpoints go beside
        it until then. `resumed` says that the file holds this run's own checkpoint.
        """
        self.path = self._out = None if out is None else typed_path(out)
        self._ours = _stamp(self.path) if self.path and resumed else ()
        self._replaced = _stamp(self.path) if self.path and force and not resumed else ()
        self._folder = self.path.parent if self.path else home() / "models"
        try:
            if self.path is None:
                self._folder.mkdir(parents=True, exist_ok=True)
            elif self.path.is_dir():
                raise InputError(f"{self.path} is a folder. Name a file in it.")
            elif self.path.exists() and not self.path.is_file():
                raise InputError(f"{self.path} is not an ordinary file. Choose another --out.")
            elif self.path.exists() and not (force or resumed):
                raise InputError(f"{self.path} exists. Choose another name, or add --force.")
            tempfile.TemporaryFile(dir=self._folder).close()
        except OSError as error:
            way_out = "Choose another --out." if self.path else "Set TDGAME_HOME, or use --out."
            raise InputError(
                f"Cannot write in {self._folder}: {error.strerror}. {way_out}"
            ) from None

    def save(self, model: Model) -> Path:
        checkpoint = self.path if self.path and self._ours == _stamp(self.path) != () else None
        if self._out and model.is_finished and self._replaced == _stamp(self._out) != ():
            model.write(self._out)
            if checkpoint:
                checkpoint.unlink()
            self.path = self._out
        elif checkpoint:
            model.write(checkpoint)
            self.path = checkpoint
        else:
            self.path = self._save_anew(model)
        self._ours = _stamp(self.path)
        return self.path

    def save_or_rescue(self, model: Model) -> Path:
        """If the last save fails, the temporary folder may be on a disk that still has room."""
        try:
            return self.save(model)
        except TdgameError as error:
            spare = Path(tempfile.gettempdir(), f"tdgame-{secrets.token_hex(4)}.safetensors")
            try:
                model.write(spare, replace=False)
            except TdgameError:
                raise error from None
            raise TdgameError(f"{error} The new model is in {spare} instead. Move it.") from error

    def _save_anew(self, model: Model) -> Path:
        """If another run has written to the name meanwhile, the next number keeps both models."""
        stem = self.path.stem if self.path else _stem(model.task)
        first = 1 + max(_numbered(self._folder, stem).values(), default=0)
        numbered = (self._folder / f"{stem}-{n}.safetensors" for n in itertools.count(first))
        for path in itertools.chain([self.path] if self.path else [], numbered):
            with suppress(FileExistsError):
                if not path.exists():
                    model.write(path, replace=False)
                    break
        if self.path and path != self.path and (model.is_finished or not self._replaced):
            logging.getLogger("tdgame").warning("%s is now taken. Saving as %s", self.path, path)
        return path
