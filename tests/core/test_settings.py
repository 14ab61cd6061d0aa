import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import tdgame
from tdgame.core.errors import InputError
from tdgame.core.run import read_duration
from tdgame.core.settings import Spec, checked, whole

examples = settings(derandomize=True, deadline=None, max_examples=200)
gaps = st.sampled_from(["", " ", "\t", "  "])
words = st.text("abcxyz019", min_size=1, max_size=6)


def scraps(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=7).map("".join)


@examples
@given(st.integers(0, 99), st.integers(0, 99), st.integers(1, 999), gaps, st.booleans(), st.data())
def test_a_duration_is_the_sum_of_its_parts_however_it_is_spelled(h, m, s, gap, loud, data):
    spellings = ["h", "hr", "hours"], ["m", "min", "minutes"], ["s", "secs", "second"]
    units = [data.draw(st.sampled_from(names)) for names in spellings]
    text = gap.join(map(str, ["", h, units[0], m, units[1], s / 4, units[2], ""]))
    assert read_duration(text.upper() if loud else text) == 3600 * h + 60 * m + s / 4


@pytest.mark.parametrize(
    "text",
    [
        "",
        "0",
        "-5s",
        "1h30",
        "1:30",
        "5ms",
        "1,5m",
        "1e3",
        "nan",
        "400d",
        "1.5.5s",
        "1 2",
        True,
        "1.500s",
    ],
)
def test_a_duration_that_could_be_misread_is_refused(text):
    with pytest.raises(InputError, match="Try 90s"):
        read_duration(text)


@examples
@given(st.integers(1, 2**63), st.sampled_from(["", ",", "_", " ", "\u202f", "'"]), gaps)
def test_a_count_is_read_exactly_however_its_digits_are_grouped(count, mark, gap):
    assert whole(1, 2**63)(gap + f"{count:,}".replace(",", mark) + gap) == count


def test_a_count_may_be_abbreviated():
    typed = {"10k": 10**4, "2M": 2 * 10**6, "1.1 K": 1100, "1e6": 10**6, "5.0": 5, 1e3: 1000}
    assert {text: whole(1, 10**9)(text) for text in typed} == typed
    assert whole(1, 10**9)(Spec.parse("mcts:a=1,000,000,b=2").settings["a"]) == 10**6
    assert read_duration("3,600s") == 3600


@pytest.mark.parametrize(
    "text",
    [
        "100.000",
        "1.000.000",
        "1.500k",
        "1,5k",
        "1,00",
        "0,100",
        "1234,567",
        "1.5",
        "k",
        "nan",
        "1e9999999",
    ],
)
def test_a_count_that_could_be_misread_is_refused(text):
    with pytest.raises(InputError, match="episodes must be"):
        checked("episodes", text, whole(1, 10**15))


def test_a_long_duration_is_read_to_its_end():
    assert read_duration("1" + " " * 50 + "h") == 3600
    with pytest.raises(InputError):
        read_duration("1" * 1_000_000 + "!")


@examples
@given(scraps("1", "30", ".", "s", "m", "h", " ", "-", "e", "٣", "²"))
def test_any_text_is_a_duration_within_the_limits_or_is_refused(text):
    try:
        assert 0 < read_duration(text) <= 365 * 86400
    except InputError as error:
        assert "\n" not in str(error)


@examples
@given(
    st.sampled_from(["td", "./a.py", "C:\\models\\a.safetensors", "/a:b/c.safetensors"]),
    st.dictionaries(words, words, max_size=3),
    gaps,
)
def test_an_agent_and_its_settings_are_read_back_despite_case_and_spaces(name, given, gap):
    items = ",".join(gap.join(["", key.upper(), "=", value, ""]) for key, value in given.items())
    text = gap.join(["", name, ":", items] if given else ["", name, ""])
    assert Spec.parse(text) == (name, given)


@pytest.mark.parametrize("text", ["td:alpha", "td:=1", "td:alpha=", "td:alpha=1,ALPHA=2"])
def test_settings_that_are_incomplete_or_contradictory_are_refused(text):
    with pytest.raises(InputError):
        Spec.parse(text)


AGENT_SCRAPS = ["pretrained", "random", "td", "depth", "1", "9" * 30, "nan", ":", "=", ",", " "]
AGENT_SCRAPS += ["pretrained:depth=", "/", "~", ".py", ".safetensors", "\n", "\0", "x" * 300]


@examples
@given(scraps(*AGENT_SCRAPS))
@example("~nobody-at-all/a.safetensors")
@example("~nobody-at-all/a.py")
@example("x" * 300 + ".py")
def test_any_text_is_an_agent_or_is_refused_in_one_line(text):
    try:
        assert isinstance(tdgame.load(text, "tictactoe"), tdgame.Player)
    except InputError as error:
        assert "\n" not in str(error)
