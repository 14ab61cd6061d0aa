"""The games of a match or a session, with the score after each."""

from rich.table import Table

from tdgame.session.session import Session

from .wording import describe_ending


def score_sheet(session: Session) -> Table:
    sheet = Table(box=None, padding=(0, 0, 0, 2), header_style="dim")
    for header in "Game", "You", session.opponent.name:
        sheet.add_column(header, justify="right")
    sheet.add_column("")
    records = session.match_records
    own, theirs = map(float, records[0].cube.score if records[0].cube else (0, 0))
    listed = (record for record in records if record.outcome or record is records[-1])
    for number, record in enumerate(listed, 1):
        points = record.outcome.points if record.outcome else 0
        own, theirs = own + max(points, 0), theirs + max(-points, 0)
        ending = describe_ending(record) if record.outcome else "in play"
        notes = [ending, "Crawford" * bool(record.cube and record.cube.crawford)]
        sheet.add_row(str(number), f"{own:g}", f"{theirs:g}", ", ".join(filter(None, notes)))
    return sheet
