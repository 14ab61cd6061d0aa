"""A connect-four network at depth 0 against OpenSpiel's MCTS (pip install open_spiel).

python benchmarks/connect_four.py [--time 5m | --model FILE] [--games 200]
"""

import click
import numpy as np
import pyspiel

import tdgame
from tdgame.evaluation.match import Match
from tdgame.evaluation.openings import fair_openings

SIMULATIONS = 1000


def play(player, bot, opening, seat):
    """Play one game on both libraries' boards. Return our points, and a hash of the moves."""
    game, rng = player.game, np.random.default_rng(0)
    ours, theirs = game.start, pyspiel.load_game("connect_four").new_initial_state()
    while not theirs.is_terminal():
        moves, turn = game.rules.moves(ours, 0), theirs.move_number()
        columns = [int(name) - 1 for name in game.notation.write_moves(ours, 0, moves.after)]
        if turn < len(opening):
            row = opening[turn]
        elif theirs.current_player() == seat:
            row = player.choose(moves, rng)[0]
        else:
            row = columns.index(bot.step(theirs))
        ours = moves.after[row]
        theirs.apply_action(columns[row])
        assert theirs.is_terminal() == (moves.outcome[row] != tdgame.ONGOING)
    return theirs.returns()[seat], hash(tuple(theirs.history()))


@click.command(help=__doc__)
@click.option("--time", default="5m", help="How long to train.")
@click.option("--model", help="Measure this model, and train none.")
@click.option("--games", default=200)
@click.option("--seed", default=0)
def main(time, model, games, seed):
    if model:
        player = tdgame.load(model, "connect-four")
    else:
        player = tdgame.train("connect-four", time=time, seed=seed)
    bot = pyspiel.MCTSBot(
        pyspiel.load_game("connect_four"),
        pyspiel.RandomRolloutEvaluator(1, seed),
        uct_c=2,  # this and `solve` are the defaults of OpenSpiel's own example
        max_simulations=SIMULATIONS,
        max_memory_mb=1000,
        solve=True,
        seed=seed,
        verbose=False,
    )
    openings = fair_openings(player.game, games // 2, np.random.default_rng(seed))
    results = [play(player, bot, opening, seat) for opening in openings for seat in (0, 1)]
    points, prints = (np.reshape(column, (-1, 2)) for column in zip(*results, strict=True))
    match = Match(points, prints, stake=1)
    score, low, high = ((1 + value) / 2 for value in (match.points_per_game, *match.interval))
    print("| Agent | Opponent | Games | Won-drew-lost | Score | 95% interval |")
    print("| --- | --- | --- | --- | --- | --- |")
    print(
        f"| {model or f'trained for {time}'} | OpenSpiel MCTS, {SIMULATIONS:,} simulations "
        f"| {match.games} | {'-'.join(str((points == p).sum()) for p in (1, 0, -1))} "
        f"| {score:.1%} | {low:.1%} to {high:.1%} |"
    )


if __name__ == "__main__":
    main()
