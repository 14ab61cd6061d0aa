"""Imports a user's Python file, with the files beside it that it imports in turn.

Each plugin gets a package of its own, so two plugins may each have a `helper.py`. It is imported
again once any of its files has changed, be that code, or data that it read on import.
"""

from __future__ import annotations

import builtins
import hashlib
import linecache
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from contextvars import ContextVar
from functools import cache
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

PREFIX = "tdgame_plugin_"  # of the name of every module that is imported here
_CODE = ".py", ".pyc", ".nbc"  # libraries and caches may lie in the plugin's folder too

_plugins: dict[str, _Plugin] = {}
_lock = threading.RLock()
_opened: ContextVar[set[Path] | None] = ContextVar("opened", default=None)


def import_file(path: Path) -> ModuleType:
    path = path.resolve()
    # Compiled code is cached under its module's name, so that must be the same in every run.
    name = PREFIX + hashlib.sha256(bytes(path)).hexdigest()[:12]
    with _lock:
        plugin = _plugins.get(name)
        if plugin is None or plugin.module is None or plugin.has_changed():
            plugin = _plugins[name] = _Plugin(name, path)
            return plugin.load()
        return plugin.module


class _Plugin:
    def __init__(self, name: str, path: Path) -> None:
        self.name, self.path = name, path
        self.module: ModuleType | None = None
        self.sources: dict[Path, bytes] = {}
        self.builtins = vars(builtins) | {"__import__": self._import}

    def load(self) -> ModuleType:
        for stale in [name for name in sys.modules if name.partition(".")[0] == self.name]:
            del sys.modules[stale]
        linecache.checkcache()
        PathFinder.invalidate_caches()
        package = sys.modules[self.name] = module_from_spec(ModuleSpec(self.name, None))
        package.__path__ = [str(self.path.parent)]
        name = f"{self.name}.{self.path.stem.replace('.', '_')}"
        loader = _Loader(name, str(self.path))
        module = sys.modules[name] = module_from_spec(ModuleSpec(name, loader))
        module.__file__ = str(self.path)
        sys.path.append(str(self.path.parent))  # for pickle and importlib, which go by plain names
        try:
            # Standard output is for results.
            with redirect_stdout(sys.stderr), _files_opened() as opened:
                loader.exec_module(module)
        finally:
            sys.path.remove(str(self.path.parent))
        data = (path for path in opened if path.suffix not in _CODE and path.is_file())
        self.sources |= {p: p.read_bytes() for p in data if p.is_relative_to(self.path.parent)}
        self.module = module
        return module

    def has_changed(self) -> bool:
        return any(not p.is_file() or p.read_bytes() != text for p, text in self.sources.items())

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        """Stand in for `__import__`, and turn `import helper` into an import from our package."""
        top = name.partition(".")[0]
        if level or not self._is_beside(top):
            return __import__(name, globals, locals, fromlist, level)
        module = __import__(f"{self.name}.{name}", fromlist=fromlist or ["__name__"])
        return module if fromlist else sys.modules[f"{self.name}.{top}"]

    def _is_beside(self, name: str) -> bool:
        """A file beside the plugin does not hide the standard library or an installed package."""
        if name in sys.stdlib_module_names or name == "tdgame":
            return False
        if (beside := PathFinder.find_spec(name, [str(self.path.parent)])) is None:
            return False
        other = getattr(sys.modules.get(name), "__spec__", None) or find_spec(name)
        if other is None or other.origin is None:
            return True
        is_installed = {"site-packages", "dist-packages"} & set(Path(other.origin).parts)
        return beside.origin is not None and not is_installed


class _Loader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        """Always read the source. Python's cache misses an edit within the same second."""
        source = Path(self.path).read_bytes()
        _plugin_of(fullname).sources[Path(self.path)] = source
        return compile(source, self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = _plugin_of(module.__name__).builtins
        exec(self.get_code(module.__name__), vars(module))


class _Finder(MetaPathFinder):
    def find_spec(self, fullname: str, path: Any, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(fullname, path) if fullname.startswith(PREFIX) else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(fullname, spec.loader.path)
        return spec


@contextmanager
def _files_opened() -> Iterator[set[Path]]:
    """Collect the files that this thread opens for reading."""
    _watch_opening()
    token = _opened.set(paths := set[Path]())
    try:
        yield paths
    finally:
        _opened.reset(token)


@cache
def _watch_opening() -> None:
    """An audit hook cannot be removed, so there is only one, and only once a plugin is used."""

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and (paths := _opened.get()) is not None:
            path, _, flags = arguments
            if not (isinstance(path, int) or flags & (os.O_WRONLY | os.O_RDWR)):
                paths.add(Path(os.fsdecode(path)).resolve())

    sys.addaudithook(note)


def _plugin_of(module: str) -> _Plugin:
    return _plugins[module.partition(".")[0]]


sys.meta_path.insert(0, _Finder())
