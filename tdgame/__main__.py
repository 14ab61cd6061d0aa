"""The process of the `tdgame` command. Nothing slow is imported before Ctrl-C is provided for."""

import atexit
import gc
import os

from tdgame.cli.interrupts import exit_on_interrupt


def run() -> None:
    exit_on_interrupt()
    # Otherwise each of NumPy's threads spins for 0.1 s as it starts, and delays the imports.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    gc.set_threshold(400_000)  # Numba's import makes many objects and no garbage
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
