"""A fault is an error in the author's own line, and what does not compile runs in Python."""

import json
from pathlib import Path

import numpy as np
import pytest

import tdgame
from tdgame.plugins.registry import find_game

COUNT = """import random, time
import numpy as np
import tdgame


class Count(tdgame.Board):
    def __init__(self):
        self.total, self.marks, self.small = 0, [0] * 8, np.zeros(8, np.int8)

    def moves(self):
        return [1, 2]

    def play(self, step):
        self.total += step
        self.marks[0] = self.small[0] = step
        {line}
        self.player = 1 - self.player

    def result(self):
        return [self.player, 1 - self.player] if self.total >= 9 else None
"""
LINE = 16
RARE = "if self.total < 0: "  # which only a typed position reaches


@pytest.fixture
def count(tmp_path):
    def write(line):
        (tmp_path / "count.py").write_text(COUNT.format(line=line))
        return str(tmp_path / "count.py")

    return write


FAULTS = [
    ("self.marks[8] = 1", "IndexError"),
    ("self.small[-9] = 1", "IndexError"),
    ("self.marks[1] = 1 // (step - step)", "ZeroDivisionError"),
    ("self.small[1] = 100 + 100 * step", "OverflowError"),
    ("self.marks.append(step)", "self.marks changes its length"),
    ("self.total += 0.5", "self.total holds a float"),
    ("self.last = step", "self.last is new"),
]
CHANCE = [
    ("self.marks[1] = random.randrange(9)", "Put all chance in `dice`"),
    ("self.marks[1] = int(np.random.rand() * 9)", "Put all chance in `dice`"),
    ("self.marks[1] = time.perf_counter_ns()", "Put all chance in `dice`"),
]


@pytest.mark.parametrize(("line", "cause"), FAULTS + CHANCE)
def test_check_names_the_line_of_a_fault(cli, count, line, cause):
    result = cli("check", count(line), "--json")
    (fault,) = json.loads(result.stdout)["faults"]
    assert result.exit_code == 1 and f"count.py, line {LINE}: " in fault and cause in fault


@pytest.mark.parametrize(
    ("line", "cause"),
    [*FAULTS[:5], ("self.marks[1] = 200", "self.marks reaches 200, and its cells hold")],
)
def test_compiled_rules_name_the_line_of_a_fault_that_random_games_miss(count, line, cause):
    game = find_game(count(RARE + line))
    assert game.rules.compiled
    state = game.layout.pack(game.setup.attributes | {"total": -5})
    with pytest.raises(tdgame.InputError, match=f"count.py, line {LINE}: {cause}"):
        game.rules.moves(state, 0)


def test_max_values_makes_room_for_a_number_that_random_games_miss(count):
    file = Path(count(RARE + "self.marks[1] = 200"))
    file.write_text(file.read_text() + '    max_values = {"marks": 200}\n')
    game = find_game(str(file))
    after = game.rules.moves(game.layout.pack(game.setup.attributes | {"total": -5}), 0).after
    assert game.layout.unpack(after[0])["marks"][1] == 200


def test_what_does_not_compile_runs_in_python_with_one_message(count, caplog):
    file = count("self.marks[1] = len('{}'.format(step))")
    assert tdgame.solve(file).value == tdgame.solve(file).value != 0
    (message,) = (record.message for record in caplog.records if record.levelname == "WARNING")
    assert f"count.py, line {LINE}: " in message and "f-string" in message
    assert not find_game(file).rules.compiled


def test_a_rare_line_that_does_not_compile_leaves_only_its_positions_to_python(count, caplog):
    game = find_game(count(RARE + "self.marks[1] = len('{}'.format(10 ** step))"))
    assert game.rules.compiled and not caplog.records
    after = game.rules.moves(game.layout.pack(game.setup.attributes | {"total": -5}), 0).after
    assert [game.layout.unpack(row)["marks"][1] for row in after] == [2, 3]
    assert f"count.py, line {LINE}: " in caplog.text


def test_check_says_how_many_games_it_played_and_why_it_stopped(count):
    report = tdgame.check(count("pass"), games=7)
    assert (report.ok, report.games, report.stopped) == (True, 7, "games")
    report = tdgame.check(count("self.marks[1] += 1; self.total *= self.marks[1] > 60"), games=7)
    assert report.ok and report.games < 7 and report.stopped == "turns"


def test_the_plain_rules_of_a_game_are_compiled_too(countdown):
    game = find_game(countdown)
    assert game.rules.compiled
    assert game.rules.moves(np.array([7], np.int8), 0).after.tolist() == [[6], [5]]
