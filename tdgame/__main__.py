"""The process of the `tdgame` command. Nothing slow is imported before Ctrl-C is provided for."""

from tdgame.cli.interrupts import exit_on_interrupt


def run() -> None:
    exit_on_interrupt()
    from tdgame.cli.main import main
    from tdgame.cli.streams import guarded_streams

    with guarded_streams():
        try:
            main()
        finally:
            exit_on_interrupt()


if __name__ == "__main__":
    run()
