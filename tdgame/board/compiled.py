"""Compiled rules, and what happens to a call that they give up."""

from __future__ import annotations

import linecache
import logging
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from tdgame.board import entries
from tdgame.board.compiler import native
from tdgame.board.compiler.flow import Reason
from tdgame.board.compiler.program import Parameter, Program, translate
from tdgame.board.layout import Layout
from tdgame.board.sample import Sample
from tdgame.board.setup import Setup, containers
from tdgame.board.source import Line

_STATE, _REALS = Parameter(np.int8, 1), Parameter(np.float64, 1)
SIGNATURES = {
    "moves": (_STATE, Parameter(), Parameter(np.int8, 2), Parameter(np.bool_, 1)),
    "outcome": (_STATE,),
    "score": (_STATE, _REALS),
    "weigh": (_STATE, _REALS),
}
_METHODS = {"moves": "moves", "outcome": "result", "score": "result", "weigh": "odds"}


class Fallback:
    """Runs in Python the calls that compiled rules give up, and says so once."""

    def __init__(self) -> None:
        self.error: BaseException | None = None  # the last that Python raised
        self.reasons: list[Reason] = []  # of the calls that Python finished, while on trial
        self.is_on_trial = True
        self.notice: str | None = None

    def link(self, program: Program, name: str, identity: str, python: Callable[..., Any]) -> Any:
        def fall_back(reason: Reason, arguments: list[Any]) -> int:
            try:
                answer = int(python(*arguments))
            except BaseException as error:  # nothing can be raised through compiled code
                self.error = error
                return native.BROKEN
            if self.is_on_trial:
                self.reasons.append(reason)
            else:
                self.tell(reason, "Python plays the positions that reach it, more slowly")
            return answer

        return native.link(program, SIGNATURES[name], identity, fall_back)

    def tell(self, reason: Reason, consequence: str) -> None:
        if self.notice is None:
            self.notice = f"{reason.line}: {reason.advice}. Until then {consequence}."
            logging.getLogger("tdgame").warning("%s", self.notice)


def translate_board(sample: Sample) -> tuple[Layout, dict[str, Program]]:
    """Compile a Board's rules. That also finds which of its attributes they can change."""
    setup, written = sample.setup, set(sample.changed)
    linecache.checkcache()
    while True:
        layout = sample.layout(written)
        programs = dict(_programs(setup, layout))
        found = {name for program in programs.values() for name in program.written}
        if any(program.is_partial for program in programs.values()):
            found |= sample.likely_state()
        if sample.layout(written | found).fields.keys() == layout.fields.keys():
            return layout, programs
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
            yield name, translate(function, [plan], SIGNATURES[name], line, owners, {setup.kind: fixed})
