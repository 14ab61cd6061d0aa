"""Never remake these files to pass a test: users have models just like them."""

import pytest

import tdgame
from tdgame.storage.model import Model


def test_a_first_format_model_plays_as_it_did(kind, answer):
    file, record = kind
    agent = tdgame.load(file)
    assert agent.task.name == record["task"]
    assert len(record["cases"]) >= 10
    for case in record["cases"]:
        move, values = answer(agent, case)
        assert move == case["move"]
        assert values == pytest.approx(case["values"], rel=1e-4, abs=1e-4)


def test_a_first_format_model_trains_further_unless_it_is_a_solution(kind):
    file, record = kind
    if (run := Model.read(file).run) is None:
        with pytest.raises(tdgame.InputError, match="nothing to resume"):
            tdgame.train(record["task"], resume=file)
    else:
        further = tdgame.train(record["task"], resume=file, episodes=3, workers=1)
        assert further.model.run.episodes == run.episodes + 3


def test_a_model_saved_again_answers_exactly_the_same(kind, answer, tmp_path):
    file, record = kind
    agent = tdgame.load(file)
    agent.save(tmp_path / "copy.safetensors")
    copy = tdgame.load(tmp_path / "copy.safetensors")
    assert all(answer(copy, case) == answer(agent, case) for case in record["cases"])
