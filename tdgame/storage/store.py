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
    files = (home() / "models").glob("*.safetensors")
    for path in sorted(files, key=_stamp, reverse=True):
        with suppress(InputError):
            yield path, Model.read(path, tensors=False)


def find_saved(name: str) -> Path | None:
    """Find one of the user's models by the name that `tdgame list` gives it, or its file's."""
    files = (home() / "models").glob("*.safetensors")
    return next((p for p in files if name.lower() in (p.stem.lower(), p.name.lower())), None)


def latest_trained(task: Task) -> Path | None:
    for path, model in saved_models():
        if model.run and (model.task, model.options) == (task.name, task.options):
            return path
    return None


def _stamp(path: Path) -> tuple[int, ...]:
    """Tell one version of a file from another. Later ones sort later, and a missing one is ()."""
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_ino, status.st_size


class Destination:
    """Where a run saves: checked before the work, taken at the first save, and then kept."""

    def __init__(self, out: str | os.PathLike[str] | None = None, *, force: bool = False) -> None:
        """Save to `out`, or else to a new file in the user's folder."""
        self.path = None if out is None else typed_path(out)
        self._ours = _stamp(self.path) if self.path and force else ()  # what may be replaced
        self._folder = self.path.parent if self.path else home() / "models"
        try:
            if self.path is None:
                self._folder.mkdir(parents=True, exist_ok=True)
            elif self.path.is_dir():
                raise InputError(f"{self.path} is a folder. Name a file in it.")
            elif self.path.exists() and not self.path.is_file():
                raise InputError(f"{self.path} is not an ordinary file. Choose another --out.")
            elif self.path.exists() and not force:
                raise InputError(f"{self.path} exists. Choose another name, or add --force.")
            tempfile.TemporaryFile(dir=self._folder).close()
        except OSError as error:
            way_out = "Choose another --out." if self.path else "Set TDGAME_HOME, or use --out."
            raise InputError(
                f"Cannot write in {self._folder}: {error.strerror}. {way_out}"
            ) from None

    def save(self, model: Model) -> Path:
        if self.path and self._ours and _stamp(self.path) == self._ours:
            model.write(self.path)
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
        stem = self.path.stem if self.path else re.sub(r"[^\w.-]+", "-", model.task)
        numbered = (self._folder / f"{stem}-{n}.safetensors" for n in itertools.count(1))
        for path in itertools.chain([self.path] if self.path else [], numbered):
            with suppress(FileExistsError):
                if not path.exists():
                    model.write(path, replace=False)
                    break
        if self.path and path != self.path:
            logging.getLogger("tdgame").warning("%s is now taken. Saving as %s", self.path, path)
        return path
