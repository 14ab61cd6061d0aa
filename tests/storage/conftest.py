"""The first-format models, and a way to write down how any model plays."""

import json
from pathlib import Path

import numpy as np
import pytest

import tdgame

FOLDER = Path(__file__).parent / "first-format"
RECORDS = {path.stem: json.loads(path.read_text()) for path in sorted(FOLDER.glob("*.json"))}


@pytest.fixture(params=RECORDS, scope="session")
def kind(request):
    """A model's file and its record: the task, and cases of what it was asked and answered."""
    return FOLDER / f"{request.param}.safetensors", RECORDS[request.param]


@pytest.fixture(scope="session")
def answer():
    def answer(agent, case):
        """Return the move, and the values behind it where the agent has them."""
        if "position" in case:
            advice = tdgame.hint(agent.task, case["position"], roll=case["roll"], agent=agent)
            values = {move["after"]: move["value"] for move in advice.as_json()["moves"]}
            return next(iter(values)), [values[after] for after in sorted(values)]
        seen = case["observation"]
        if isinstance(seen, dict):
            return agent.act({key: np.array(cells, np.int8) for key, cells in seen.items()}), []
        return agent.act(seen), agent.values(seen).tolist()

    return answer
