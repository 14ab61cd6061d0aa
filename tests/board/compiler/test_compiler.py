"""Compiled code must give what Python gives, or else give up."""

import ctypes
import inspect
import runpy
from pathlib import Path

import llvmlite.binding as llvm
import numpy as np
import pytest

from tdgame.board.compiler import native
from tdgame.board.compiler.program import ENTRY, Parameter, translate
from tdgame.board.source import Line

SNIPPETS = {
    name: function
    for name, function in runpy.run_path(
        str(Path(__file__).with_name("snippets.py")), run_name="snippets"
    ).items()
    if inspect.isfunction(function) and function.__module__ == "snippets" and name[0] != "_"
}
INPUTS = [(1, 2), (0, 0), (-3, 4), (2, -1), (5, 1), (-1, -5)]
GAVE_UP = 77
llvm.initialize_native_target()
llvm.initialize_native_asmprinter()
llvm.initialize_native_asmparser()


def build(function, *constants):
    """Skip Numba and optimising, which would take ten times as long."""
    program = translate(function, constants, [Parameter()] * 2, Line.of(function))
    machine = llvm.Target.from_default_triple().create_target_machine(opt=0, jit=True)
    module = llvm.parse_assembly(program.text)
    module.verify()
    engine = llvm.create_mcjit_compiler(module, machine)
    engine.finalize_object()
    entry = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_int64)

    def run(a, b):
        reasons = []
        native._fallbacks[0] = lambda _, n: reasons.append(program.reasons[n]) or GAVE_UP
        answer = entry(engine.get_function_address(ENTRY))((ctypes.c_int64 * 2)(a, b), 0)
        return reasons[0] if reasons else answer

    return run


def first_difference(function, expected, a, b):
    found = function(a, b)
    for place, value in enumerate(expected[a, b]):
        if found[place] != value:
            return place
    return -1


@pytest.mark.parametrize("name", SNIPPETS)
def test_compiled_code_gives_what_python_gives(name):
    function = SNIPPETS[name]
    run = build(first_difference, function, {given: function(*given) for given in INPUTS})
    assert {given: run(*given) for given in INPUTS} == dict.fromkeys(INPUTS, -1)


def test_a_wrong_expectation_is_noticed():
    assert build(first_difference, SNIPPETS["bits"], {(1, 2): [1 << 40, 5]})(1, 2) == 1


def hazards(which, n):
    row = [1, 2, 3]
    if which == 0:
        return row[n]
    if which == 1:
        return 6 // (n - 3)
    if which == 2:
        return (n << 61) >> 61
    if which == 3:
        return {1: 5}[n]
    if which == 4:
        return (None if n > 2 else n) + 1
    if which == 5:
        return len([0] * 10**n) // 10**n
    if which == 6:
        return (np.full(20, 50, np.int8) * n)[19] // 50
    if n < 2:
        late = 7
    return late


def test_what_python_would_raise_or_a_word_cannot_hold_gives_up_in_its_own_line():
    run, first = build(hazards), Line.of(hazards).number
    cases = [(3, 3), (3, 5), (4, 7), (2, 9), (3, 11), (7, 13), (3, 15), (2, 18)]
    for which, (n, line) in enumerate(cases):
        assert run(which, 1) == hazards(which, 1)
        assert run(which, n).line == Line(__file__, first + line)
    assert run(0, -4).line.number == first + 3
