"""`tdgame train`."""

import sys
from typing import Any

import click

from tdgame.api.train import assess, train
from tdgame.cli import options
from tdgame.cli.output import print_json, results
from tdgame.cli.progress import training_progress
from tdgame.cli.wording import describe_evaluation, nouns
from tdgame.core.agent import Agent
from tdgame.training.loop import Interrupted


@click.command()
@click.argument("task")
@click.option("--agent", metavar="LEARNER", help="Such as td:layers=256-64, or sarsa.")
@options.episodes
@options.steps
@options.time
@click.option("--alpha", metavar="A", help="The step size.")
@click.option("--gamma", metavar="G", help="The discount.")
@click.option("--lambda", "lambda_", metavar="L", help="How far a return looks, from 0 to 1.")
@click.option("--epsilon", metavar="E", help="The chance of a random move.")
@options.seed
@options.workers
@options.cluster
@options.environment
@options.out
@options.force
@click.option("--resume", metavar="FILE", help="Finish this run, or train it further.")
@click.option("--checkpoint", metavar="30s", default="30s", help="Save this often.")
@options.plot
@options.as_json
def command(task: str, as_json: bool, **arguments: Any) -> None:
    """Teach an agent a game by self-play, or a Gymnasium task, and save it.

    \b
    tdgame train tictactoe
    tdgame train backgammon --time 10m --plot curve.png
    tdgame train Taxi-v4 --agent sarsa --alpha 0.5
    """
    try:
        with training_progress() as report:
            agent = train(task, save=True, on_progress=report, **arguments)
    except Interrupted as stopped:
        _report_interruption(stopped.agent, as_json)
        sys.exit(130)
    if as_json:
        print_json(_summary(agent) | {"evaluations": [e.as_json() for e in assess(agent)]})
        return
    results.print(_effort(agent))
    for evaluation in assess(agent):
        results.print(describe_evaluation(evaluation))
    results.print(f"Saved as {agent.file}")
    named = [str(agent.file)] if arguments["out"] or arguments["resume"] else []
    verb = nouns(agent.task).verb
    results.print(f"{verb} it:  {agent.task.command('play', *named)}", style="bold")


def _report_interruption(agent: Agent, as_json: bool) -> None:
    if as_json:
        print_json(_summary(agent))
        return
    results.print(f"Interrupted. {_effort(agent)}\nSaved as {agent.file}")
    results.print(f"Finish it:  {agent.task.command('train', '--resume', str(agent.file))}")


def _effort(agent: Agent) -> str:
    assert agent.model and agent.model.run
    run = agent.model.run
    episodes, steps, *_ = nouns(agent.task)
    return (
        f"Learned from {run.episodes:,} {episodes} ({run.steps:,} {steps}) in {run.seconds:.1f} s."
    )


def _summary(agent: Agent) -> dict[str, Any]:
    assert agent.model and agent.model.run
    model, run = agent.model, agent.model.run
    counts = {key: getattr(run, key) for key in ("seed", "episodes", "steps", "seconds", "workers")}
    about = {"task": model.task, "agent": model.agent, "file": str(agent.file), "route": run.route}
    return about | counts | {"settings": model.settings, "finished": run.finished}
