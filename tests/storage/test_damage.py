"""Whatever is in a model file, it plays and resumes, or is refused in one line."""

import json
from contextlib import contextmanager

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

import tdgame
from tdgame.core.errors import InputError, TdgameError
from tdgame.storage.model import Model

ODD_VALUES = [None, True, -1, 0, 1, 2.5, 7, 10**30, 10**400, 1e308, float("nan"), float("inf")]
ODD_VALUES += ["", "table", "1024-1024", "a\nb", "steps", "seconds", [], [[1]], {}, {"a": 1}]
ODD_VALUES += ["nannon", "Taxi-v4", "classic/tictactoe-v3", "td", "q-learning", "perfect", "mcts"]
ODD_NUMBERS = [0, 1, -1, 127, 255, 9999, 3e38, -3e38, 1e308, np.nan, np.inf]
DTYPES = [bool, np.int8, np.uint8, np.int64, np.uint64, np.float16, np.float32, np.float64]


def examples(count):
    return settings(
        max_examples=count, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
    )


def parts(file):
    """Return the header and the tensors, without the checksum that would give any change away."""
    with safe_open(file, "numpy") as opened:
        header = json.loads(opened.metadata()["tdgame"])
    del header["checksum"]
    return header, load_file(file)


def places(value):
    """Yield each container in some JSON, with each of its keys."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(len(value), 4)):
            yield value, key
            yield from places(value[key])


def damage_header(header, tensors, data):
    if header["run"]:
        del header["run"]["curve"][1:]
    container, key = data.draw(st.sampled_from(list(places(header))))
    if data.draw(st.integers(0, 9)):
        container[key] = data.draw(st.sampled_from(ODD_VALUES))
    else:
        del container[key]


def damage_tensor(header, tensors, data):
    name = data.draw(st.sampled_from(sorted(tensors)))
    tensor, number = tensors.pop(name), data.draw(st.sampled_from(ODD_NUMBERS))
    with np.errstate(all="ignore"):
        odd = np.array(number).astype(tensor.dtype)
        changes = [tensor[:0], tensor[1:], tensor[..., 1:], tensor.T, tensor.ravel(), tensor[None]]
        changes += [np.concatenate([tensor, tensor]), tensor[::-1], np.full_like(tensor, odd)]
        changes += [np.where(tensor == tensor.max(), odd, tensor), None]
        changes += [tensor.astype(data.draw(st.sampled_from(DTYPES)))]
    if (changed := changes[data.draw(st.integers(0, len(changes) - 1))]) is not None:
        tensors[name] = np.ascontiguousarray(changed)


@contextmanager
def working_or_refused():
    try:
        yield
    except TdgameError as error:
        assert "\n" not in str(error)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("damage", [damage_header, damage_tensor])
@pytest.mark.parametrize("count", [10, pytest.param(60, marks=pytest.mark.slow)])
def test_a_damaged_model_works_or_is_refused(kind, answer, damage, count, tmp_path):
    (original, record), file = kind, tmp_path / "damaged.safetensors"
    task = tdgame.load(
        original
    ).task  # made once, since a learner samples random play in each new one

    @examples(count)
    @given(st.data())
    def check(data):
        header, tensors = parts(original)
        damage(header, tensors, data)
        save_file(tensors, file, {"tdgame": json.dumps(header)})
        with working_or_refused():
            tdgame.load(file)
        with working_or_refused():
            agent = tdgame.load(file, task)
            for case in record["cases"][:3]:
                assert np.isfinite(answer(agent, case)[1]).all()
        with working_or_refused():
            json.dumps(tdgame.show(file).as_json(), allow_nan=False)
        if count > 10:
            with working_or_refused():
                tdgame.train(task, resume=file, episodes=2, workers=1)

    check()


@examples(20)
@given(st.data())
def test_a_file_cut_off_anywhere_or_with_a_flipped_weight_is_refused(kind, tmp_path, data):
    content, file = bytearray(kind[0].read_bytes()), tmp_path / "damaged.safetensors"
    file.write_bytes(content[: data.draw(st.integers(0, len(content) - 1))])
    with pytest.raises(InputError, match="cut off"):
        tdgame.load(file)
    first_weight = 8 + int.from_bytes(content[:8], "little")
    content[data.draw(st.integers(first_weight, len(content) - 1))] ^= 1
    file.write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        tdgame.load(file)


@pytest.mark.parametrize("metadata", [None, {"tdgame": "[" * 100_000}, {"tdgame": "3"}])
def test_another_programs_safetensors_file_is_refused(metadata, tmp_path):
    save_file({"weights": np.zeros(3)}, tmp_path / "other.safetensors", metadata)
    with pytest.raises(InputError, match="not a tdgame model"):
        Model.read(tmp_path / "other.safetensors")


def test_a_file_from_a_newer_version_says_so(cli, tmp_path):
    file = tmp_path / "newer.safetensors"
    save_file({"anything": np.zeros(3)}, file, {"tdgame": json.dumps({"format": 2})})
    result = cli("show", file)
    assert result.exit_code == 2
    assert "newer tdgame (format 2)" in result.stderr


def test_a_file_never_causes_an_import_of_the_code_that_it_names(kind, tmp_path):
    plugin, file = tmp_path / "plugin.py", tmp_path / "model.safetensors"
    plugin.write_text("import pathlib; pathlib.Path(__file__).with_name('ran').touch()")
    for key in "task", "agent":
        header, tensors = parts(kind[0])
        save_file(tensors, file, {"tdgame": json.dumps(header | {key: str(plugin)})})
        with pytest.raises(InputError):
            tdgame.load(file)
    assert not (tmp_path / "ran").exists()
