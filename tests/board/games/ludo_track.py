YARD, LAP, GOAL = -1, 20, 23


def square_of(seat, at):
    """The shared square, or None in the yard and on the way home."""
    return (at + seat * LAP // 4) % LAP if 0 <= at < LAP else None
