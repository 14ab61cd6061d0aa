"""Compiled rules, and what happens to a call that they give up."""

from __future__ import annotations

import logging
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

import numba
import numpy as np

from tdgame.board import entries
from tdgame.board.compiler import native
from tdgame.board.compiler.flow import Reason
from tdgame.board.compiler.program import Parameter, Program, translate
from tdgame.board.dependencies import translated
from tdgame.board.layout import Layout
from tdgame.board.sample import Sample
from tdgame.board.setup import Setup, containers
from tdgame.board.source import Line

T = TypeVar("T")
_CONFIG: Any = numba.config
_STATE, _REALS = Parameter(np.int8, 1), Parameter(np.float64, 1)
SIGNATURES = {
    "moves": (_STATE, Parameter(), Parameter(np.int8, 2), Parameter(np.bool_, 1)),
    "outcome": (_STATE,),
    "score": (_STATE, _REALS),
    "weigh": (_STATE, _REALS),
}
_METHODS = {"moves": "moves", "outcome": "result", "score": "result", "weigh": "odds"}
_MOST_GIVEN_UP = 0.25  # calls for each turn. Beyond that, trying compiled code first gains little.
_ALL_IN_PYTHON = "Meanwhile the rules run in Python, which is much slower."
_SOME_IN_PYTHON = "Meanwhile Python plays the positions that reach this line, more slowly."
DIFFERS = (
    "compiled, this gives another result. Do not rely on the order of a set, on one iterator "
    "being read twice, or on NumPy's small types wrapping round"
)


class Fallback:
    """Runs in Python the calls that compiled rules give up, and says so once."""

    def __init__(self, identity: str) -> None:
        self.notice: str | None = None
        self._identity, self._thread = identity, threading.local()
        self._interrupt: BaseException | None = None
        self._on_trial: list[Reason] | None = None  # the reasons so far

    def link(self, programs: Mapping[str, Program], python: Mapping[str, Any]) -> dict[str, Any]:
        """Return the compiled functions. NUMBA_DISABLE_JIT asks for none."""
        return {
            name: native.link(
                program, SIGNATURES[name], self._identity, partial(self._run, python[name])
            )
            for name, program in programs.items()
            if not _CONFIG.DISABLE_JIT
        }

    def try_out(self, turns: Sequence[T], misplayed: Callable[[T], Line | None]) -> bool:
        """Say whether compiled rules play these turns rightly, and mostly by themselves."""
        reasons = self._on_trial = list[Reason]()
        try:
            for turn in turns:
                if line := misplayed(turn):
                    self._tell(Reason(line, DIFFERS), _ALL_IN_PYTHON)
                    return False
                if len(reasons) > _MOST_GIVEN_UP * len(turns):
                    self._tell(Counter(reasons).most_common(1)[0][0], _ALL_IN_PYTHON)
                    return False
        finally:
            self._on_trial = None
        if reasons:
            self._tell(reasons[0], _SOME_IN_PYTHON)
        return True

    @contextmanager
    def switched_off(self) -> Iterator[None]:
        """Let this thread's calls fail where they would have turned to Python."""
        self._thread.is_off = True
        try:
            yield
        finally:
            self._thread.is_off = False

    @property
    def is_off(self) -> bool:
        return bool(getattr(self._thread, "is_off", False))

    def raise_interrupt(self) -> None:
        """Pass on a Ctrl-C that arrived while compiled code was waiting for Python."""
        interrupt, self._interrupt = self._interrupt, None
        if interrupt:
            raise interrupt

    def _run(self, python: Callable[..., int], reason: Reason, arguments: list[Any]) -> int:
        if self.is_off:
            return native.BROKEN
        try:
            answer = int(python(*arguments))
        except Exception:  # whoever called will repeat this in Python, where it can be raised
            if len(arguments) == 2:  # the scores or the odds
                arguments[1][:] = np.nan
            return native.BROKEN
        except BaseException as interrupt:
            self._interrupt = interrupt
            return native.BROKEN
        if self._on_trial is None:
            self._tell(reason, _SOME_IN_PYTHON)
        else:
            self._on_trial.append(reason)
        return answer

    def _tell(self, reason: Reason, consequence: str) -> None:
        if self.notice is None:
            self.notice = f"{reason.line}: {reason.advice}. {consequence}"
            logging.getLogger("tdgame").warning("%s", self.notice)


def translate_board(sample: Sample) -> tuple[Layout, dict[str, Program]]:
    """Compile a Board's rules. That also finds which of its attributes they can change."""
    setup = sample.setup
    inputs = setup.kind, setup.attributes, setup.dice, setup.no_roll
    written, programs = translated(inputs, partial(_translate_board, sample))
    return sample.layout(written), programs


def _translate_board(sample: Sample) -> tuple[set[str], dict[str, Program]]:
    setup, written = sample.setup, sample.changed | sample.setup.stored
    while True:
        layout = sample.layout(written)
        programs = dict(_programs(setup, layout))
        found = set[str]().union(*(program.written for program in programs.values()))
        if any(program.is_partial for program in programs.values()):
            found |= sample.likely_state()
        if sample.layout(written | found).fields.keys() == layout.fields.keys():
            return written, programs
        written |= found


def _programs(setup: Setup, layout: Layout) -> Iterator[tuple[str, Program]]:
    shapes = tuple(entries.Shape.of(field, field.example) for field in layout.fields.values())
    throws = tuple(setup.throws)
    plan = entries.Plan(setup.kind, setup.players, layout.size, shapes, throws, setup.no_roll)
    fixed = {name: value for name, value in setup.attributes.items() if name not in layout.fields}
    owners = {id(part): name for name, value in fixed.items() for part in containers(value)}
    for name, method in _METHODS.items():
        if name != "weigh" or setup.has_odds:
            line, function = Line.of(getattr(setup.kind, method)), getattr(entries, name)
            yield (
                name,
                translate(function, [plan], SIGNATURES[name], line, owners, {setup.kind: fixed}),
            )
