import shlex

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tdgame.core.errors import InputError
from tdgame.core.options import Options, read_value, write_option


def task(size=3, wet=True, rewards=(1, 0), rate=0.5, mode="on", layout=None):
    pass


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("FALSE", False),
        ("None", None),
        ("8x8", "8x8"),
        ("-1e3", -1000.0),
        ("(1,-1,0)", (1, -1, 0)),
        ("['SFF','HFG']", ["SFF", "HFG"]),
        ("[SFF, HFG]", ["SFF", "HFG"]),
        ("{'a': True}", {"a": True}),
        ("maps/big.txt", "maps/big.txt"),
        ("exit()", "exit()"),
    ],
)
def test_a_value_is_read_as_json_or_as_python(text, value):
    assert read_value(text) == value


leaves = (
    st.none() | st.booleans() | st.integers() | st.text(max_size=6) | st.sampled_from(["1", "true"])
)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(leaves | st.lists(leaves, max_size=3))
def test_a_written_option_is_read_back(value):
    (word,) = shlex.split(shlex.quote(write_option("key", value)))
    assert repr(read_value(word.removeprefix("key="))) == repr(value)


@pytest.mark.parametrize(
    ("typed", "arguments"),
    [
        *(({"wet": no}, {"wet": False}) for no in ("no", "Off", "n", "false", "0", 0, np.False_)),
        ({"layout": "off"}, {"layout": False}),
        ({"mode": "off"}, {"mode": "off"}),
        ({"SIZE": "4"}, {"size": 4}),
        ({"size": 4.0}, {"size": 4}),
        ({"size": "20,001"}, {"size": 20_001}),
        ({"size": "10k"}, {"size": 10_000}),
        ({"rate": "1/4"}, {"rate": 0.25}),
        ({"rate": read_value("1.000")}, {"rate": 1.0}),
        ({"size": np.int64(4)}, {"size": 4}),
        ({"rewards": "2, 0"}, {"rewards": (2, 0)}),
        ({"rewards": [2, 0]}, {"rewards": (2, 0)}),
        ({"size": 3, "wet": "yes", "rewards": [1, 0], "rate": np.float32(0.5)}, {}),
    ],
)
def test_an_option_takes_its_defaults_type_and_is_left_out_if_equal(typed, arguments):
    assert repr(Options.check("task", typed, task).arguments) == repr(arguments)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"wet": "nope"}, "true or false"),
        ({"wet": 2}, "true or false"),
        ({"size": "big"}, "a number"),
        ({"size": "no"}, "a number"),
        ({"rate": "0,5"}, "a number"),
        ({"size": read_value("10.000")}, "without a dot"),
        ({"layout": read_value("10.000")}, "without a dot"),
        ({"sise": 4}, "Did you mean size"),
    ],
)
def test_a_wrong_option_is_refused(typed, message):
    with pytest.raises(InputError, match=message):
        Options.check("task", typed, task)
