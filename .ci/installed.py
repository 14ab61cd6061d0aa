"""Uses tdgame as a newcomer would. `.ci/run` runs this on a clean, read-only installation."""

import json
import re
import subprocess
import sys
from pathlib import Path
from urllib.request import urlopen

import tdgame

SOURCE = Path(__file__).parents[1]


def run(command, typed=""):
    print("tdgame", command, flush=True)
    pipe = {"input": typed, "stdout": subprocess.PIPE, "text": True}
    return subprocess.run(["tdgame", *command.split()], check=True, timeout=900, **pipe).stdout


def check_the_folder_is_read_only():
    package = Path(tdgame.__file__).parent
    assert package.is_relative_to(sys.prefix), package
    try:
        (package / "probe").touch()
    except PermissionError:
        return
    sys.exit(f"{package} is writable, so this would prove nothing.")


def check_the_commands():
    model = Path(json.loads(run("train tictactoe --seed 0 --json"))["file"])
    assert model.is_file() and model.is_relative_to(Path.home()), model

    # Trying each square in turn, again and again, finishes a game whatever the agent does.
    screen = run("play tictactoe --first --seed 0", "\n".join("123456789") + "\nquit\n")
    assert re.search("wins|draw", screen, re.IGNORECASE), screen

    result = json.loads(run("tournament tictactoe trained pretrained random --games 100 --json"))
    assert result["agents"][-1]["name"] == "random", result


def check_the_browser_board():
    static = (SOURCE / "tdgame" / "web" / "static").iterdir()
    files = {f"static/{file.name}": file for file in static}
    files["games/backgammon/board.js"] = SOURCE / "games" / "backgammon" / "board.js"
    command = ["tdgame", "play", "tictactoe", "--web", "--no-browser", "--port", "0"]
    print(*command, flush=True)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
            for path, file in (files | {"": files["static/index.html"]}).items():
                with urlopen(address + path, timeout=60) as response:
                    assert response.read() == file.read_bytes(), path
        finally:
            server.terminate()


check_the_folder_is_read_only()
check_the_commands()
check_the_browser_board()
