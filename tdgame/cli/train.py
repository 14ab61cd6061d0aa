"""`tdgame train`."""

import sys
from typing import Any

import click

from tdgame.api.train import assess, train
from tdgame.cli import interrupts, options
from tdgame.cli.output import messages, print_json, results
from tdgame.cli.progress import training_progress
from tdgame.cli.wording import describe_evaluation, describe_missed_reward, nouns
from tdgame.core.agent import Agent
from tdgame.core.settings import Spec
from tdgame.training.loop import Interrupted
from tdgame.training.stopping import interrupt_on_signals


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
@options.against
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
    saved: list[Agent] = []
    screen = messages if as_json else results

    def announce(agent: Agent) -> None:
        saved.append(agent)
        screen.print(f"{_effort(agent)}\nSaved as {agent.file}")

    try:
        with interrupt_on_signals(), training_progress() as report:
            agent = train(task, save=True, on_progress=report, on_saved=announce, **arguments)
            evaluations = assess(agent, same_opponent=arguments["against"] is not None)
    except KeyboardInterrupt as stopped:
        if isinstance(stopped, Interrupted):
            announce(stopped.agent)
        if not saved:
            raise
        screen.print(f"Interrupted. {_next_step(saved[0], arguments)}")
        if as_json:
            print_json(_summary(saved[0]))
        sys.exit(interrupts.STATUS)
    if as_json:
        print_json(_summary(agent) | {"evaluations": [e.as_json() for e in evaluations]})
        return
    for evaluation in evaluations:
        results.print(describe_evaluation(evaluation))
        if agent.model and (advice := describe_missed_reward(agent.model, agent.task, evaluation)):
            results.print(advice)
    results.print(_next_step(agent, arguments), style="bold")


def _next_step(agent: Agent, arguments: dict[str, Any]) -> str:
    assert agent.model
    task, file, out = agent.task, str(agent.file), arguments["out"]
    learner = agent.model.learner and Spec.parse(arguments["agent"]).name
    if not agent.model.is_finished:
        kept = ["--out", str(out), "--force"] if arguments["force"] and out else []
        kept += ["--agent", learner] if learner else []
        return f"Finish it:  {task.command('train', '--resume', file, *kept)}"
    named = [file] if out or arguments["resume"] else []
    if learner:
        named = [f"{file}:learner={learner}" if named else learner]
    return f"{nouns(task).verb} it:  {task.command('play', *named)}"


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
    return (
        about
        | counts
        | {"measure": run.measure, "settings": model.settings, "finished": run.finished}
    )
