"""The process of the `tdgame` command. Nothing slow is imported before Ctrl-C is provided for."""

import atexit
import gc

from tdgame.cli.interrupts import exit_on_interrupt


def run() -> None:
    exit_on_interrupt()
    gc.set_threshold(100_000)  # Numba's import makes many objects and no garbage
    atexit.register(gc.freeze)  # so that the exit does not walk them all again
    from tdgame.cli.main import main
    from tdgame.cli.streams import guarded_streams

    with guarded_streams():
        try:
            main()
        finally:
            exit_on_interrupt()


if __name__ == "__main__":
    run()
