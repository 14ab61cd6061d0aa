"""The board in a terminal. The viewer moves from the top right to home at the bottom right."""

from rich.text import Text

from tdgame.core.arrays import State

from .rules import OWN_BAR, OWN_OFF, THEIR_BAR, THEIR_OFF

_HEIGHT = 5  # of a point; the last place of a taller stack shows its number
_FRAME, _POINT_COLOURS = "#b98a55 on #3b2a1a", ("#174a32", "#256345")
_OWN, _THEIRS = "bold #ffffff", "bold #ffb347"


def draw(view: State, marks: tuple[str, str]) -> Text:
    def checker(cell: int, height: int, ground: str, empty: str = " ") -> tuple[str, str]:
        count = abs(int(view[cell]))
        if count <= height:
            return f" {empty} ", f"#7fae94 {ground}"
        mark, colour = (marks[0], _OWN) if view[cell] > 0 else (marks[1], _THEIRS)
        shown = count if height == _HEIGHT - 1 and count > _HEIGHT else mark
        return f"{shown:>2} ", f"{colour} {ground}"

    def row(points: range, bar: int, height: int, note: str) -> Text:
        tip = "·" if height < 3 else " "
        cells = [checker(p + 1, height, f"on {_POINT_COLOURS[p % 2]}", tip) for p in points]
        wall, middle = ("│", _FRAME), checker(bar, _HEIGHT - 1 - height, _FRAME.split(" ", 1)[1])
        return Text.assemble(wall, *cells[:6], wall, middle, wall, *cells[6:], wall, note)

    def half(points: range, bar: int, off: int, mark: str) -> list[Text]:
        numbers = [f"{point:>2} " for point in points]
        tray = f"  {mark} {abs(view[off])} off" if view[off] else ""
        rows = [row(points, bar, height, "" if height else tray) for height in range(_HEIGHT)]
        return [Text(f" {''.join(numbers[:6])}     {''.join(numbers[6:])}", "dim"), *rows]

    def edge(left: str, joint: str, right: str, line: str = "─", bar: str = "───") -> Text:
        return Text(left + line * 18 + joint + bar + joint + line * 18 + right, _FRAME)

    # A checker on the bar waits beside the board that it must enter.
    top = half(range(13, 25), OWN_BAR, THEIR_OFF, marks[1])
    bottom = half(range(12, 0, -1), THEIR_BAR, OWN_OFF, marks[0])
    middle = edge("│", "│", "│", " ", "bar")
    lines = [top[0], edge(*"┌┬┐"), *top[1:], middle, *bottom[:0:-1], edge(*"└┴┘"), bottom[0]]
    return Text("\n").join(lines)
