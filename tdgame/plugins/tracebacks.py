"""Reduces an exception in a user's code to one line, with its file and line number."""

import traceback

from tdgame.core.errors import InputError, TdgameError
from tdgame.plugins.files import PREFIX

installed_packages: set[str] = set()  # of the plugins that have been loaded by entry point


def blame(error: BaseException) -> InputError | None:
    """Put in one line an error that arose in a plugin, or in handling one."""
    if isinstance(error, TdgameError):
        return None
    frames = list(traceback.walk_tb(error.__traceback__))[::-1]
    for frame, line in frames:
        if _is_plugin(frame.f_globals.get("__name__", "")):
            return InputError(f"{frame.f_code.co_filename}, line {line}: {one_line(error)}")
    for frame, _ in frames:
        for kind in map(type, frame.f_locals.values()):
            if _is_plugin(kind.__module__):
                return InputError(
                    f"The plugin {kind.__name__} gave something unusable: {one_line(error)}"
                )
    return None


def one_line(error: BaseException) -> str:
    kind = "" if isinstance(error, TdgameError) else f"{type(error).__name__}: "
    return f"{kind}{' '.join(str(error).split())[:300]}".removesuffix(": ")


def explain(error: BaseException) -> str:
    """Put any error in one line."""
    return str(error if isinstance(error, TdgameError) else blame(error) or one_line(error))


def _is_plugin(module: str) -> bool:
    return module.startswith(PREFIX) or module.partition(".")[0] in installed_packages
