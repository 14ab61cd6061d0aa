"""The README's examples work as written."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text(encoding="utf-8")


def block(language):
    return re.search(f"```{language}\n(.*?)```", README, re.DOTALL)[1]


def test_the_python_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(block("python"), {})
    assert (tmp_path / "ttt.safetensors").is_file()


def test_the_game_compiles_and_passes_the_check(cli, tmp_path):
    (tmp_path / "pig.py").write_text(re.search("```python\n([^`]*tdgame.Board[^`]*)", README)[1])
    result = cli("check", tmp_path / "pig.py", "--option", "players=3", "--games", 3)
    assert result.exit_code == 0 and "The rules compile" in result.stdout


@pytest.mark.slow
def test_the_commands_run_in_their_order(cli, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    for line in block("console").splitlines():
        _, *words = shlex.split(line, comments=True)
        if "--web" not in words:  # it serves until stopped; the browser tests cover it
            briefly = ["--time", "1s"] if words[0] == "train" else []
            result = cli(*words, *briefly, input="quit\n")
            assert result.exit_code == 0, f"{line}\n{result.output}"
    assert {path.name for path in tmp_path.glob("*.png")} == {"curve.png", "cliff.png"}


@pytest.mark.parametrize("page", ["README.md", *(f"docs/{p.name}" for p in ROOT.glob("docs/*.md"))])
def test_every_link_leads_to_a_file(page):
    links = re.findall(r"]\((?!https?:)([^)#]+)", (ROOT / page).read_text(encoding="utf-8"))
    assert [link for link in links if not ((ROOT / page).parent / link).exists()] == []
