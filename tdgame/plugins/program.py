"""An agent in any language: a program that answers each line `POSITION [ROLL]` with a move."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import threading
import weakref
from collections import deque
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE

import numpy as np

from tdgame.core.arrays import State
from tdgame.core.errors import IllegalMoveError, InputError
from tdgame.core.game import Game
from tdgame.core.moves import Moves
from tdgame.core.notation import LONGEST
from tdgame.core.settings import Settings
from tdgame.plugins.act import SerialPlayer

_PIPE_BYTES = 4000  # so many can be written to any pipe without waiting for its reader


def is_program(path: Path) -> bool:
    """Say whether a file is to be run, and not imported or read as a model."""
    if not path.is_file() or may_be_model(path):
        return False
    with suppress(OSError), path.open("rb") as file:
        text = file.read(2**20)
        if path.suffix.lower() != ".py":
            return text.startswith(b"#!") or _is_executable(path)
        reads_input = re.search(rb"stdin|\binput\b|open\(0", text)
        is_module = re.search(rb"(?m)^def act\(\s*obs|^class \w+\(tdgame\.", text)
        return bool(text.startswith(b"#!") and reads_input and not is_module)
    return False


def may_be_model(path: Path) -> bool:
    """A model has a length of 8 bytes and then JSON. What cannot be read is not ruled out."""
    with suppress(OSError), path.open("rb") as file:
        start = file.read(9)
        return path.suffix.lower() == ".safetensors" or start[6:] == b"\0\0{"
    return True


def line_of(game: Game, state: State, roll: int) -> str:
    return f"{game.notation.write_position(state)} {game.rolls[roll].name}".rstrip()


def require_executable(path: Path) -> None:
    if not _is_executable(path):
        raise InputError(f"{path} is a program, but may not be run. Allow it: chmod +x {path}")


class Program(SerialPlayer):
    """Starts the program when it is first needed, and again if it stops."""

    def __init__(self, game: Game, path: Path) -> None:
        super().__init__(game, Settings())
        require_executable(path)
        self._path, self._lock = path.absolute(), threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._batch: Moves | None = None
        self._sent: deque[int] = deque()  # the decisions of that batch whose answers are to come

    def decide(self, moves: Moves, decision: int) -> int:
        assert moves.states is not None and moves.rolls is not None
        state, roll = moves.states[decision], int(moves.rolls[decision])
        with self._lock:
            if self._sent and (self._batch is not moves or self._sent[0] != decision):
                self._stop()  # it is answering what nobody wants any more
            if not self._sent:
                self._send(moves, decision)
            answer = self._receive()
            try:
                return self.game.notation.read_move(state, roll, answer)
            except InputError as error:
                # Text that is no move may be a stray print, with the real answer still to come.
                if not (answer.isdecimal() or isinstance(error, IllegalMoveError)):
                    self._stop()
                raise IllegalMoveError(str(error)[:300]) from None

    def _send(self, moves: Moves, first: int) -> None:
        """Send the next few decisions too. Taking turns line by line would be twice as slow."""
        assert moves.states is not None and moves.rolls is not None
        most = _PIPE_BYTES if self._process else 0
        process, text, self._batch = self._process or self._start(), "", moves
        for decision in (first + np.flatnonzero(np.diff(moves.first[first:]) > 1)).tolist():
            line = line_of(self.game, moves.states[decision], moves.rolls[decision]) + "\n"
            if text and len(text) + len(line) > most:
                break
            text += line
            self._sent.append(decision)
        assert process.stdin
        with suppress(OSError):  # if it has stopped, reading says so
            process.stdin.write(text.encode())
            process.stdin.flush()

    def _receive(self) -> str:
        process = self._process
        assert process and process.stdout
        self._sent.popleft()
        while answer := process.stdout.readline(LONGEST):
            if answer.strip():
                return answer.decode("utf-8-sig", "replace").strip()
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.1)
        self._stop()
        raise InputError(f"The program stopped with status {process.returncode} and no answer.")

    def _start(self) -> subprocess.Popen[bytes]:
        env = os.environ | {"PYTHONUNBUFFERED": "1"}  # few students remember to flush
        try:
            self._process = subprocess.Popen([self._path], stdin=PIPE, stdout=PIPE, env=env)
        except OSError as error:
            raise InputError(
                f"The program does not start: {error.strerror}. A script's first line must name "
                "its interpreter, as in #!/usr/bin/env python3, and end as lines do on Unix."
            ) from None
        self._kill = weakref.finalize(self, _kill, self._process)
        return self._process

    def _stop(self) -> None:
        self._process = None
        self._sent.clear()
        self._kill()


def _kill(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), process:  # which closes the pipes, and waits
        process.kill()


def _is_executable(path: Path) -> bool:
    return shutil.which(path.absolute()) is not None
