"""Writes a file so that, whenever the program dies, there is the old one or the whole new one."""

import os
import shutil
import time
import uuid
from contextlib import suppress
from pathlib import Path

from tdgame.core.errors import TdgameError

_DRAFT = ".tdgame-{}.part"
_ABANDONED = 600  # seconds; a draft that is still being written is never so old


def write_atomically(path: Path, content: bytes, *, replace: bool = True) -> None:
    """Without `replace`, raise FileExistsError if the name is taken, even at the last moment."""
    target = Path(os.path.realpath(path))  # a symbolic link stays, and its file changes
    _remove_abandoned_drafts(target.parent)
    draft = target.parent / _DRAFT.format(uuid.uuid4().hex)
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if replace:
            with suppress(OSError):
                shutil.copymode(target, draft)
            draft.replace(target)
        else:
            _claim(target, draft)
    except FileExistsError:
        raise
    except OSError as error:
        kept = " The previous file is unchanged." if replace and os.path.isfile(path) else ""  # noqa: PTH113
        raise TdgameError(f"Could not write {path}: {error.strerror}.{kept}") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _claim(path: Path, draft: Path) -> None:
    try:
        os.link(draft, path)
    except OSError:  # the name is taken, which `touch` finds too, or the disk has no hard links
        path.touch(exist_ok=False)
        draft.replace(path)


def _remove_abandoned_drafts(folder: Path) -> None:
    for draft in folder.glob(_DRAFT.format("*")):
        with suppress(OSError):
            if draft.stat().st_mtime < time.time() - _ABANDONED:
                draft.unlink()
