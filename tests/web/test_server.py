import json
import socket

import pytest
from starlette.testclient import TestClient

import tdgame
from tdgame.plugins.registry import find_game
from tdgame.session.recording import Recorder
from tdgame.storage.destination import Destination
from tdgame.web.app import create_app
from tdgame.web.lobby import Lobby
from tdgame.web.play import play_routes
from tdgame.web.sessions import MAX_SESSIONS


@pytest.fixture(scope="module")
def client():
    app = create_app(play_routes(Lobby(find_game("tictactoe"), "random", None), seed=0), 8000)
    return TestClient(app, base_url="http://127.0.0.1:8000")


def open_session(client, game="tictactoe", opponent="random"):
    view = client.post("/sessions", json={"game": game, "opponent": opponent, "first": True}).json()
    return f"/sessions/{view['id']}"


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
        ("position", {"text": "X" * 2**20}, 413),
        ("game", {"number": 0}, 400),
        ("advice", {"number": 3}, 400),
        ("details", {"place": 0}, 400),
        ("undo", {}, 400),
        ("resign", {}, 404),
    ],
)
def test_a_bad_request_is_refused_and_changes_nothing(client, verb, body, status):
    session = open_session(client)
    before = client.post(f"{session}/position", json={"version": 0, "text": "....X...."})
    answer = client.post(f"{session}/{verb}", content=json.dumps({"version": 1} | body))
    assert (answer.status_code, list(answer.json())) == (status, ["error"])
    assert client.get(session).json() | {"notes": []} == before.json()


@pytest.mark.parametrize(
    "content", [b"", b"[]", b"{", b"\xff", b"[" * 9000, iter([b"{}"])], ids=type
)
def test_a_body_that_is_no_json_object_of_known_length_is_refused(client, content):
    assert client.post("/sessions", content=content).status_code in (400, 411)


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
    answer = client.post(f"{open_session(client)}/rematch", json={"version": 0}, headers=headers)
    assert answer.status_code == status


def test_a_request_cannot_name_a_file(client, tmp_path, countdown):
    model = tmp_path / "elsewhere.safetensors"
    tdgame.load("pretrained", "tictactoe").save(model)
    for choice in {"game": countdown}, {"game": "tictactoe", "opponent": str(model)}:
        assert client.post("/sessions", json=choice).json()["error"].startswith("Unknown")
    assert client.get("/static/..%2Fapp.py").status_code == 404
    assert client.get("/static/main.js").status_code == 200


def test_your_models_for_the_game_are_opponents(client):
    Destination().save(tdgame.load("pretrained", "tictactoe").model)
    assert client.get("/games/nannon/opponents").json()["groups"]["Your models"] == []
    (name,) = client.get("/games/tictactoe/opponents").json()["groups"]["Your models"]
    assert client.get(open_session(client, opponent=name)).json()["players"][1]["name"] == name


def test_a_change_whose_answer_was_lost_is_made_once(client):
    session, move = open_session(client), {"version": 0, "steps": [4]}
    first, again = (client.post(f"{session}/move", json=move).json() for _ in range(2))
    assert first["plies"] == again["plies"] and again["version"] == 1


@pytest.mark.parametrize("game", ["tictactoe", "backgammon"])
def test_another_server_replays_a_session_from_what_the_page_keeps(client, game):
    session = open_session(client, game)
    view = client.get(session).json()
    for turn in range(12):
        version = {"version": view["version"]}
        if hints := client.post(f"{session}/advice", json=version).json().get("hints"):
            verb, body = "undo" if turn == 2 else "move", {"steps": hints[-1]["ply"]["steps"]}
        else:
            verb, body = "rematch", {}
        view = client.post(f"{session}/{verb}", json=version | body).json()
    other = create_app(play_routes(Lobby(find_game("nannon"), None, None), seed=99), 8000)
    replayed = TestClient(other, base_url=client.base_url).post("/sessions", json=view["replay"])
    assert replayed.json() | {"notes": []} == view


@pytest.mark.parametrize(
    "damage",
    [
        {"history": {}},
        {"history": {"seed": "1", "first": True, "games": []}},
        {"history": {"seed": "1", "first": True, "games": [{"set_up": None, "moves": ["5", "5"]}]}},
        {"version": None},
        {"options": {"size": 4}},
        {"opponent": "gone.safetensors"},
    ],
)
def test_a_damaged_replay_is_refused(client, damage):
    replay = client.get(open_session(client)).json()["replay"] | {"id": "damaged"}
    assert client.post("/sessions", json=replay | damage).status_code == 400
    assert client.get("/sessions/damaged").status_code == 404


def test_a_model_that_is_replaced_on_disk_is_the_one_that_plays():
    lobby = Lobby(game := find_game("tictactoe"), None, None)
    model = tdgame.load("pretrained", game).model
    path = Destination().save(model)
    before, _ = lobby.players(game, path.name)
    assert lobby.players(game, path.name)[0] is before
    path.unlink()
    assert Destination().save(model) == path
    assert lobby.players(game, path.name)[0] is not before


def test_a_full_server_drops_unused_sessions_before_games_in_popen_session(client):
    played, unused = open_session(client), open_session(client)
    client.post(f"{played}/move", json={"version": 0, "steps": [4]})
    for _ in range(MAX_SESSIONS):
        open_session(client)
    assert (client.get(played).status_code, client.get(unused).status_code) == (200, 404)


@pytest.mark.parametrize("game", ["connect-four", "nannon", "hypergammon", "backgammon"])
def test_the_steps_and_frames_of_every_move_join_up_into_a_whole_game(client, game):
    session = open_session(client, game)
    view = client.get(session).json()
    while view["turn"]:
        draft, version = view["turn"]["draft"], {"version": view["version"]}
        while not draft["move"]:
            steps = [*draft["steps"], draft["legal"][-1]]
            (draft,) = client.post(f"{session}/drafts", json=version | {"drafts": [steps]}).json()
        place = len(view["plies"])
        view = client.post(f"{session}/move", json=version | {"steps": steps}).json()
        assert view["plies"][place]["frames"][-1] == draft["position"]
    frames = [ply["frames"] for ply in view["plies"]]
    assert [each[-1] for each in frames[:-1]] == [each[0] for each in frames[1:]]


def test_a_rollout_includes_the_move_that_was_played_and_agrees_with_the_exact_values(client):
    session = open_session(client, "nannon")
    client.post(f"{session}/position", json={"version": 0, "text": "1XX..OO1 2"})
    exact = tdgame.hint("nannon", "1XX..OO1", 2, agent="perfect").moves
    client.post(f"{session}/move", json={"version": 1, "text": exact[-1].move})
    rolled = client.post(f"{session}/rollout", json={"version": 2, "place": 0}).json()["moves"]
    values = {move.move: move.value for move in exact}
    assert {move["move"]: move["value"] for move in rolled} == pytest.approx(values, abs=0.02)


def test_a_port_in_use_gets_one_line(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = cli("play", "tictactoe", "--web", "--port", port)
    assert result.exit_code == 2
    assert (
        result.stderr == f"Error: Port {port} is in use. Choose another --port, or leave it out.\n"
    )


def test_the_game_goes_on_if_its_record_cannot_be_written(tmp_path):
    (folder := tmp_path / "records").mkdir()
    lobby, recorder = Lobby(find_game("tictactoe"), "random", None), Recorder(folder / "a.jsonl")
    app = create_app(play_routes(lobby, seed=0, recorder=recorder), 8000)
    client = TestClient(app, base_url="http://127.0.0.1:8000")
    session = open_session(client)
    folder.rmdir()
    view = client.post(f"{session}/move", json={"steps": [4], "version": 0}).json()
    assert view["version"] == 1 and "could not be recorded" in view["notes"][0]
