"""Chooses the file that a run saves to, so that no other model is lost."""

import itertools
import logging
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from tdgame.core.errors import InputError, TdgameError
from tdgame.core.paths import typed_path
from tdgame.storage.model import Model
from tdgame.storage.store import file_stem, home, numbered_files, stamp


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
        self._ours = stamp(self.path) if self.path and resumed else ()
        self._replaced = stamp(self.path) if self.path and force and not resumed else ()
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
        checkpoint = self.path if _is_still(self.path, self._ours) else None
        if self._out and model.is_finished and _is_still(self._out, self._replaced):
            model.write(self._out)
            if checkpoint:
                checkpoint.unlink(missing_ok=True)
            self.path = self._out
        elif checkpoint:
            model.write(checkpoint)
            self.path = checkpoint
        else:
            self.path = self._save_anew(model)
        self._ours = stamp(self.path)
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
        stem = self.path.stem if self.path else file_stem(model.task)
        first = 1 + max(numbered_files(self._folder, stem).values(), default=0)
        numbered = (self._folder / f"{stem}-{n}.safetensors" for n in itertools.count(first))
        for path in itertools.chain([self.path] if self.path else [], numbered):
            with suppress(FileExistsError):
                if not path.exists():
                    model.write(path, replace=False)
                    break
        if self.path and path != self.path and (model.is_finished or not self._replaced):
            logging.getLogger("tdgame").warning("%s is now taken. Saving as %s", self.path, path)
        return path


def _is_still(path: Path | None, version: tuple[int, ...]) -> bool:
    """Say whether the file exists, and nobody has written to it since it had this stamp."""
    return bool(path and version and stamp(path) == version)
