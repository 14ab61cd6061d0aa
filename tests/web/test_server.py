import json
import socket

import pytest
from starlette.testclient import TestClient

import tdgame
from tdgame.plugins.registry import find_game
from tdgame.storage import store
from tdgame.web import lobby
from tdgame.web.app import create_app


@pytest.fixture(scope="module")
def client():
    app = create_app(lobby.Lobby(find_game("tictactoe"), "random", None, True, 0), 8000)
    return TestClient(app, base_url="http://127.0.0.1:8000")


def lay(client, game="tictactoe", opponent="random"):
    view = client.post("/tables", json={"game": game, "opponent": opponent, "first": True}).json()
    return f"/tables/{view['id']}"


@pytest.mark.parametrize(
    ("verb", "body", "status"),
    [
        ("move", {"steps": [4]}, 400),  # taken
        ("move", {"steps": [9]}, 400),
        ("move", {"steps": [-1]}, 400),
        ("move", {"steps": []}, 400),
        ("move", {"steps": [0, 1]}, 400),
        ("move", {"steps": [True]}, 400),
        ("move", {"steps": "1"}, 400),
        ("move", {"text": "ten"}, 400),
        ("move", {"text": "\ud800"}, 400),
        ("move", {"steps": [0], "version": 0}, 409),
        ("move", {"steps": [0], "version": None}, 400),
        ("drafts", {"drafts": [[0]] * 300}, 400),
        ("drafts", {"drafts": [None]}, 400),
        ("position", {"text": "XXXXXXXXX"}, 400),
        ("position", {"text": "X" * 20_000}, 413),
        ("undo", {}, 400),
        ("resign", {}, 404),
    ],
)
def test_a_bad_request_is_refused_and_changes_nothing(client, verb, body, status):
    table = lay(client)
    before = client.post(f"{table}/position", json={"version": 0, "text": "....X...."})
    answer = client.post(f"{table}/{verb}", content=json.dumps({"version": 1} | body))
    assert (answer.status_code, list(answer.json())) == (status, ["error"])
    assert client.get(table).json() | {"notes": []} == before.json()


@pytest.mark.parametrize(
    "content", [b"", b"[]", b"{", b"\xff", b"[" * 9000, iter([b"{}"])], ids=type
)
def test_a_body_that_is_no_json_object_of_known_length_is_refused(client, content):
    assert client.post("/tables", content=content).status_code in (400, 411)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "example.com:8000"}, 403),
        ({"host": "127.0.0.1:8001"}, 403),
        ({"origin": "http://example.com"}, 403),
        ({"origin": "http://127.0.0.1:8001"}, 403),
        ({"origin": "null"}, 403),
        ({"host": "localhost:8000", "origin": "http://localhost:8000"}, 200),
    ],
)
def test_only_the_boards_own_page_may_ask(client, headers, status):
    answer = client.post(f"{lay(client)}/rematch", json={"version": 0}, headers=headers)
    assert answer.status_code == status


def test_a_request_cannot_name_a_file(client, tmp_path, countdown):
    model = tmp_path / "elsewhere.safetensors"
    tdgame.load("pretrained", "tictactoe").save(model)
    for choice in {"game": countdown}, {"game": "tictactoe", "opponent": str(model)}:
        assert client.post("/tables", json=choice).json()["error"].startswith("Unknown")
    assert client.get("/static/..%2Fapp.py").status_code == 404
    assert client.get("/static/main.js").status_code == 200


def test_your_models_for_the_game_are_opponents(client):
    store.Destination().save(tdgame.load("pretrained", "tictactoe").model)
    assert client.get("/games/nannon/opponents").json()["Your models"] == []
    (name,) = client.get("/games/tictactoe/opponents").json()["Your models"]
    assert client.get(lay(client, opponent=name)).json()["opponentName"] == name


def test_a_full_server_drops_unused_tables_before_games_in_play(client):
    played, unused = lay(client), lay(client)
    client.post(f"{played}/move", json={"version": 0, "steps": [4]})
    for _ in range(lobby.MAX_TABLES):
        lay(client)
    assert (client.get(played).status_code, client.get(unused).status_code) == (200, 404)


@pytest.mark.parametrize("game", ["connect-four", "nannon", "hypergammon", "backgammon"])
def test_the_steps_and_frames_of_every_move_join_up_into_a_whole_game(client, game):
    table = lay(client, game)
    view = client.get(table).json()
    while view["turn"]:
        draft, version = view["turn"]["draft"], {"version": view["version"]}
        while not draft["move"]:
            steps = [*draft["steps"], draft["legal"][-1]]
            (draft,) = client.post(f"{table}/drafts", json=version | {"drafts": [steps]}).json()
        place = len(view["plies"])
        view = client.post(f"{table}/move", json=version | {"steps": steps}).json()
        assert view["plies"][place]["frames"][-1] == draft["position"]
    frames = [ply["frames"] for ply in view["plies"]]
    assert [each[-1] for each in frames[:-1]] == [each[0] for each in frames[1:]]


def test_a_port_in_use_gets_one_line(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = cli("play", "tictactoe", "--web", "--port", port)
    assert result.exit_code == 2
    assert (
        result.stderr == f"Error: Port {port} is in use. Choose another --port, or leave it out.\n"
    )
