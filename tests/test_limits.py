"""The manual's table of limits is what the code enforces."""

import re
import tempfile
from pathlib import Path

import gymnasium
import pytest

import tdgame

MANUAL = (Path(__file__).parents[1] / "docs/reference.md").read_text(encoding="utf-8")
ROWS = re.findall(r"^\| (.+) \| ([\d,]+) \|$", MANUAL.partition("## Limits")[2], re.MULTILINE)


def box(dimensions):
    env = gymnasium.make("CartPole-v1")
    space = gymnasium.spaces.Box(0, 1, (dimensions,))
    return gymnasium.wrappers.TransformObservation(env, lambda seen: space.sample(), space)


def with_actions(count):
    space = gymnasium.spaces.Discrete(count)
    return gymnasium.wrappers.TransformAction(gymnasium.make("Taxi-v4"), int, space)


def analyse_bytes(count):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "games.txt").write_bytes(b" " * count)
        raise tdgame.analyse("tictactoe", folder)[0]


# Each asks for so many, and must be refused with a message that names the limit.
ASK = {
    "`--episodes` and `--steps` of training": lambda n: tdgame.train("tictactoe", steps=n),
    "A time, in days": lambda n: tdgame.train("tictactoe", time=f"{n}d"),
    "`--games` of a match": lambda n: tdgame.evaluate("nannon", against="random", games=n),
    "`--games` of `evaluate` in a Gymnasium task": (
        lambda n: tdgame.evaluate("Taxi-v4", "random", games=n)
    ),
    "`--games` of `check`": lambda n: tdgame.check("tictactoe", games=n),
    "`--games` of `balance`": lambda n: tdgame.balance("tictactoe", games=n),
    "Agents in a tournament": lambda n: tdgame.tournament("tictactoe", ["random"] * n),
    "`--runs`": lambda n: tdgame.compare("Taxi-v4", runs=n),
    "Combinations in a sweep": lambda n: tdgame.compare("Taxi-v4", sweep={"initial": range(n)}),
    "`--workers`": lambda n: tdgame.train("tictactoe", workers=n),
    "`--match`": lambda n: tdgame.play("backgammon", match=n),
    "`depth`": lambda n: tdgame.load("pretrained", "tictactoe", depth=n),
    "`nodes`": lambda n: tdgame.load("pretrained", "tictactoe", nodes=n),
    "`simulations`": lambda n: tdgame.load("mcts", "tictactoe", simulations=n),
    "Hidden `layers`": lambda n: tdgame.train("tictactoe", layers="-".join("8" * n)),
    "Units in a layer": lambda n: tdgame.train("tictactoe", layers=str(n)),
    "`batch`": lambda n: tdgame.train("tictactoe", batch=n),
    "`tiles` along an axis": lambda n: tdgame.train("MountainCar-v0", tiles=n),
    "`tilings`": lambda n: tdgame.train("MountainCar-v0", tilings=n),
    "Dimensions of a tiled observation": lambda n: tdgame.train(box(n)),
    "Weights of a single-agent learner": lambda n: tdgame.train("CartPole-v1", tiles=1000),
    "Actions of a Gymnasium task": lambda n: tdgame.train(with_actions(n)),
    "`n` of an n-step return": lambda n: tdgame.train("Taxi-v4", "n-step-q", n=n),
    "`planning` of Dyna-Q": lambda n: tdgame.train("Taxi-v4", "dyna-q", planning=n),
    "Characters in a line of input": lambda n: tdgame.hint("tictactoe", "." * n),
    "Bytes in a file for `analyse`": analyse_bytes,
}


def test_every_row_is_tried():
    assert [what for what, _ in ROWS] == list(ASK)


@pytest.mark.parametrize(("what", "most"), ROWS)
def test_one_more_than_the_limit_is_refused_with_the_limit_named(what, most):
    with pytest.raises(tdgame.InputError) as refusal:
        ASK[what](int(most.replace(",", "")) + 1)
    assert most.replace(",", "") in re.findall(r"\d+", str(refusal.value).replace(",", ""))
