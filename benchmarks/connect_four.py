"""Connect four against exact results, and beside OpenSpiel.

\b
python benchmarks/connect_four.py positions AGENT FILE
python benchmarks/connect_four.py perfect AGENT   # pip install bitbully bitbully-databases
python benchmarks/connect_four.py mcts AGENT      # pip install open_spiel
python benchmarks/connect_four.py race FILE       # pip install open_spiel jax flax optax chex

An AGENT is such as pretrained:time=50ms. Each line of FILE is JSON with `moves`, the columns
played, and `result`: 1, 0 or -1 for each legal column.
"""

import json
from collections import Counter, defaultdict
from pathlib import Path
from time import process_time

import click
import numpy as np
from matches import header, play, print_score, row, warmed_up

import tdgame
from tdgame.evaluation.openings import fair_openings
from tdgame.evaluation.statistics import wilson_interval
from tdgame.lookup.agents import from_model
from tdgame.search.ranking import rank

GAME = "connect-four"
main = click.Group(help=__doc__)
file_argument = click.argument("file", type=click.Path(exists=True, path_type=Path))
seed_option = click.option("--seed", default=0)


def read_positions(file, count):
    """Return evenly spaced lines, so that each of the file's sets keeps its share."""
    lines = [json.loads(line) for line in file.read_text().splitlines()]
    return [
        lines[i] for i in np.unique(np.linspace(0, len(lines) - 1, count or len(lines), dtype=int))
    ]


def is_mistake(position, column):
    return position["result"][column] < max(position["result"].values())


def judge(player, position):
    """Return the best column, its value, and its proof if it has one."""
    game = player.game
    state = game.notation.read_line(position["moves"] or "start").state
    moves = game.rules.moves(state, 0)
    order, values, _, proofs = rank(player, moves)
    columns = game.notation.write_moves(state, 0, moves.after)
    for column, proof in zip(columns, proofs or (), strict=False):
        truth = ("loss", "draw", "win")[position["result"][column] + 1]
        assert proof is None or proof.result == truth, f"a false proof after {position['moves']}"
    return columns[order[0]], float(values[order[0]]), proofs and proofs[order[0]]


def share(count, total):
    low, high = wilson_interval(count / total, total)
    return f"{count / total:.2%} ({low:.2%} to {high:.2%})"


@main.command()
@click.argument("agent")
@file_argument
@click.option("--count", type=int, help="Use only so many positions.")
def positions(agent, file, count):
    """Count mistakes, wrong verdicts and proofs."""
    player, sets = warmed_up(agent, GAME), defaultdict(Counter)
    for position in read_positions(file, count):
        began = process_time()
        column, value, proof = judge(player, position)
        sets[position.get("set", file.stem)].update(
            seconds=process_time() - began,
            positions=1,
            mistakes=is_mistake(position, column),
            wrong=round(value) != max(position["result"].values()),
            proven=bool(proof),
        )
    sets["all"] = sum(sets.values(), Counter())
    header("Set", "Positions", "Mistakes", "Wrong verdicts", "Proven", "Processor time a move")
    for name, found in sets.items():
        total = found["positions"]
        errors = share(found["mistakes"], total), share(found["wrong"], total)
        proven, seconds = found["proven"] / total, found["seconds"] / total
        row(name, f"{total:,}", *errors, f"{proven:.0%}", f"{1000 * seconds:.1f} ms")


@main.command()
@click.argument("agent")
@click.option("--games", default=200)
@click.option("--slack", default=0, help="Let the defence also lose so many moves sooner.")
@seed_option
def perfect(agent, games, slack, seed):
    """Move first against BitBully, which picks at random among its best defences."""
    import bitbully

    player, solver, rng = warmed_up(agent, GAME), bitbully.BitBully(), np.random.default_rng(seed)

    def defend(line):
        scores = solver.score_all_moves(bitbully.Board([int(column) - 1 for column in line]))
        best = max(scores.values())
        least = best - slack if best < 0 else best
        return str(1 + rng.choice(sorted(c for c, score in scores.items() if score >= least)))

    played = [play(player, defend, [], 0) for _ in range(games)]
    results = Counter(game.points for game in played)
    header("Agent", "Games", "Different", "Won-drew-lost", "Won")
    different, tally = len({game.line for game in played}), [results[p] for p in (1, 0, -1)]
    row(agent, games, different, "-".join(map(str, tally)), share(tally[0], games))


def spiel_state(line):
    import pyspiel

    state = pyspiel.load_game("connect_four").new_initial_state()
    for column in line:
        state.apply_action(int(column) - 1)
    return state


def spiel_mcts(simulations, seed):
    """Return OpenSpiel's C++ search, as a function from the columns played to the next."""
    import pyspiel

    bot = pyspiel.MCTSBot(
        pyspiel.load_game("connect_four"),
        pyspiel.RandomRolloutEvaluator(1, seed),
        uct_c=2,  # this and `solve` are the defaults of OpenSpiel's own example
        max_simulations=simulations,
        max_memory_mb=1000,
        solve=True,
        seed=seed,
        verbose=False,
    )
    return lambda line: str(bot.step(spiel_state(line)) + 1)


@main.command()
@click.argument("agent")
@click.option("--games", default=200)
@click.option("--simulations", default=1000)
@seed_option
def mcts(agent, games, simulations, seed):
    """Play OpenSpiel's MCTS, from fair openings and in both seats."""
    player, bot = warmed_up(agent, GAME), spiel_mcts(simulations, seed)
    openings = fair_openings(player.game, games // 2, np.random.default_rng(seed))
    played = [play(player, bot, opening, seat) for opening in openings for seat in (0, 1)]
    print_score(agent, f"OpenSpiel MCTS, {simulations:,} simulations", played)


def spiel_learner(name, checkpoints, seed):
    """Train one of OpenSpiel's learners by self-play. Yield it at each of the checkpoints."""
    from open_spiel.python import rl_environment

    env, spent = rl_environment.Environment("connect_four"), 0.0
    np.random.seed(seed)  # OpenSpiel draws from the global generator
    if name == "DQN":
        from open_spiel.python.jax.dqn import DQN

        # The sizes are those of OpenSpiel's example for breakthrough.
        cells = env.observation_spec()["info_state"][0]
        sizes = {"hidden_layers_sizes": [64, 64], "batch_size": 32, "replay_buffer_capacity": 10**5}
        agents = [
            DQN(seat, cells, 7, seed=seed + seat, allow_checkpointing=False, **sizes)
            for seat in (0, 1)
        ]
    else:
        from open_spiel.python.algorithms.tabular_qlearner import QLearner

        agents = [QLearner(seat, 7) for seat in (0, 1)]

    def choose(line):
        env.reset()
        env.set_state(spiel_state(line))
        return str(agents[len(line) % 2].step(env.get_time_step(), is_evaluation=True).action + 1)

    for seconds in checkpoints:
        began = process_time() - spent
        while (spent := process_time() - began) < seconds:
            step = env.reset()
            while not step.last():
                step = env.step([int(agents[step.current_player()].step(step).action)])
            for agent in agents:
                agent.step(step)
        yield spent, choose


@main.command()
@file_argument
@click.option("--count", default=1000, help="Positions.")
@click.option("--seconds", default="1,4,16", help="The lengths of training, on one core.")
@click.option("--simulations", default="1000,10000,100000", help="For OpenSpiel's MCTS.")
@click.option("--nodes", default="1000,10000", help="For tdgame's search, beside depth 0.")
@seed_option
def race(file, count, seconds, simulations, nodes, seed):
    """Measure the time to a given strength, beside OpenSpiel's learners and its MCTS."""
    asked, checkpoints = read_positions(file, count), list(map(float, seconds.split(",")))

    def report(name, training, choose):
        choose(asked[0]["moves"])
        began = process_time()
        mistakes = sum(is_mistake(position, choose(position["moves"])) for position in asked)
        thinking = 1000 * (process_time() - began) / len(asked)
        row(name, f"{training:.1f} s", f"{thinking:.2f} ms", share(mistakes, len(asked)))

    header("Player", "Training", "A move", "Mistakes")
    tdgame.train(GAME, episodes=10, workers=1)  # compiles
    for limit in checkpoints:
        began = process_time()
        model = tdgame.train(GAME, time=limit, seed=seed, workers=1).model
        training = process_time() - began
        for count in 0, *map(int, nodes.split(",")):
            player = from_model(model, None, {"nodes": count})
            search = f"{count:,} nodes" if count else "depth 0"
            report(f"tdgame td, {search}", training, lambda line, p=player: best_column(p, line))
    for name in "tabular Q-learning", "DQN":
        for training, choose in spiel_learner(name, checkpoints, seed):
            report(f"OpenSpiel {name}", training, choose)
    for count in map(int, simulations.split(",")):
        report(f"OpenSpiel MCTS, {count:,} simulations", 0, spiel_mcts(count, seed))


def best_column(player, line):
    game = player.game
    state = game.notation.read_line(line or "start").state
    moves = game.rules.moves(state, 0)
    return game.notation.write_move(state, 0, moves.after[player.choose(moves, player.rng)[0]])


if __name__ == "__main__":
    main()
