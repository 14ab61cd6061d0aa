"""The examples in docs/single-agent.md and docs/playing.md."""

import ast
import inspect
import re
import shlex
from pathlib import Path

import pytest

import tdgame
from tdgame.agents.tabular import q_learning, rules, sarsa

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    found = re.findall(r"^```(\w*)\n(.*?)^```", (DOCS / page).read_text("utf-8"), re.M | re.S)
    return [code for kind, code in found if kind == language]


def test_the_python_examples_run_and_the_quoted_rule_is_the_real_one():
    names = {"tdgame": tdgame}
    for code in blocks("single-agent.md", "python"):
        exec(code, names)
    numbers = 1, 2, 5, 0.9, 0.3
    assert names["lambda_return"](*numbers) == rules.lambda_return(*numbers)
    assert len(names["found"].td_errors) == names["found"].steps


@pytest.mark.parametrize("method", [sarsa.sarsa, q_learning.q_learning])
def test_the_quoted_methods_are_the_real_ones(method):
    def statements(source):
        (found,) = (f for f in ast.parse(source).body if f.name == method.__name__)
        return [ast.unparse(line) for line in found.body[bool(ast.get_docstring(found)) :]]

    (quoted,) = (code for code in blocks("single-agent.md", "python") if "def sarsa" in code)
    assert statements(quoted) == statements(inspect.getsource(method))


@pytest.mark.slow
@pytest.mark.parametrize("page", ["single-agent.md", "playing.md"])
def test_the_commands_run_in_order(cli, page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = [line for code in blocks(page, "") for line in code.splitlines() if "--web" not in line]
    assert lines
    for line in lines:
        result = cli(*shlex.split(line, comments=True)[1:], input="")
        assert result.exit_code == 0, (line, result.stderr)
