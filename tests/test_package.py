import fnmatch
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import tdgame

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
SETUP = PROJECT["tool"]["setuptools"]
HEAVY = {"numpy", "numba", "scipy", "matplotlib", "gymnasium", "pettingzoo", "pygame", "ray"}
HEAVY |= {"rich", "starlette", "uvicorn", "safetensors"}


def files():
    """Yield each source file's package, and its path within that package."""
    for package, folder in SETUP["package-dir"].items():
        for file in (ROOT / folder).rglob("[!.]*.*"):
            if "__pycache__" not in file.parts:
                has_code = (parent for parent in file.parents if any(parent.glob("*.py")))
                inside = next(has_code)
                parts = inside.relative_to(ROOT / folder).parts
                yield ".".join([package, *parts]), file.relative_to(inside)


def test_every_package_is_listed_for_the_wheel():
    assert {package for package, _ in files()} == set(SETUP["packages"])


def test_every_data_file_is_listed_for_the_wheel():
    def is_listed(package, file):
        patterns = ["*.py", *SETUP["package-data"]["*"], *SETUP["package-data"].get(package, [])]
        return any(
            fnmatch.fnmatch(file.name, Path(pattern).name) and file.parent == Path(pattern).parent
            for pattern in patterns
        )

    assert [found for found in files() if not is_listed(*found)] == []


@pytest.mark.parametrize("name", tdgame.__all__)
def test_every_public_name_exists(name):
    assert getattr(tdgame, name) is not None


def test_help_imports_none_of_the_heavy_libraries():
    command = [sys.executable, "-X", "importtime", "-m", "tdgame", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "tournament" in result.stdout
    assert "click" in imported
    assert not imported & HEAVY
