"""Ordinary Python, for the compiler to match. Each function takes two small whole numbers."""

import bisect
import copy
import enum
import itertools
import math
import operator
from collections import Counter, defaultdict, deque, namedtuple
from dataclasses import dataclass
from functools import cache, reduce

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.signal import convolve2d

LINES = [[0, 1, 2], [3, 4, 5], [0, 4]]
NAMES = {"up": (-1, 0), "down": (1, 0)}
NEIGHBOURS = {(r, c): [(r + 1, c), (r, c - 1)] for r in range(-9, 10) for c in range(-9, 10)}
SCORES = {"twice": lambda pair: 2 * pair[0], "less": lambda pair: pair[1] - 1, "sum": sum}
SAFE = {1, 5, 8}
WEIGHTS = np.arange(12).reshape(3, 4)
Point = namedtuple("Point", "row column")


class Piece(enum.IntEnum):
    PAWN = 1
    KING = 2


class Side(enum.Enum):
    LEFT = -1
    RIGHT = 1


@dataclass
class Counted:
    size: int
    count: int = 2

    @property
    def area(self):
        return self.size * self.count


class Stack:
    limit = 3

    def __init__(self, *items):
        self.items = list(items)

    def __len__(self):
        return len(self.items)

    def add(self, item):
        self.items.append(item)

    @staticmethod
    def twice(n):
        return 2 * n


class Doubling(Stack):
    def add(self, item):
        super().add(self.twice(item))


@cache
def _fibonacci(n):
    return n if n < 2 else _fibonacci(n - 1) + _fibonacci(n - 2)


def _steps(start, count=3):
    for step in range(count):
        if step == start:
            return
        yield start + step
    yield from (8, 9)


def _first_even(numbers):
    for number in numbers:
        if number % 2 == 0:
            return number
    return None


def _grid(a, b):
    return np.array([[a, b, 0], [1, 0, a], [b, 2, 2]])


def division_rounds_down(a, b):
    return [a // 3, a % 3, a // -2, a % -2, divmod(a, b or 5), a**2, 2 ** abs(b), abs(a), -a, ~a]


def bits(a, b):
    return [a << 40, a >> 1, a >> 70, a & b, a | b, a ^ b, a.bit_count(), a.bit_length()]


def floats(a, b):
    best = -math.inf
    for each in (a, b, 0.5):
        best = max(best, each)
    return [
        a / 4,
        best,
        int(a / 2),
        round(a / 2),
        math.floor(b / 3),
        math.ceil(b / 3),
        float("inf"),
    ]


def logic(a, b):
    return [a and b, a or b, not a, -1 < a <= b, a if b else None, (a > 0) + (b > 0), [] or a]


def indices_and_slices(a, b):
    row = list(range(7))
    return [row[a], row[a:b], row[::-1], row[a::2], row[b:a:-1], row[:-1], (1, 2, a)[1:], row[9:]]


def changing_lists(a, b):
    row = [a, b] * 2 + [0]
    alias = row
    row.insert(a, 7)
    row += range(12)
    row.remove(0)
    row[1:3] = [5]
    del row[0]
    row[0], row[-1] = row[-1], row[0]
    row.reverse()
    return [row.pop(), row.pop(0), row.pop(2), alias, row.count(5), row.index(5), alias is row]


def sorting(a, b):
    pairs = [(a, 1), (b, 0), (a, 0), (2, 2)]
    by_second = sorted(pairs, key=lambda pair: pair[1], reverse=True)
    return [
        sorted(pairs),
        by_second,
        max(pairs),
        min(pairs, key=sum),
        max([], default=a),
        min(a, b, 1),
    ]


def unpacking(a, b):
    first, *middle, last = [a, 1, 2, b]
    (x, y), z = (a, b), 3
    return [first, middle, last, x, y, z, (*middle, a), [*middle, *middle], max(*middle, b)]


def mixed_moves(a, b):
    moves = ["pass", a, (a, b), (a, b, 3), ("take", b), None]
    kinds = [len(m) if isinstance(m, tuple) else isinstance(m, int) for m in moves]
    return [
        kinds,
        moves.index((a, b, 3)),
        ("take", 1) in moves,
        moves[4][1] + 1,
        moves[a] == "pass",
    ]


def matching(a, b):
    found = []
    for move in ["pass", (a, b), ("take", b), 4, (1, 2, 3)]:
        match move:
            case "pass" | "resign":
                found.append(0)
            case ("take", count) if count > 0:
                found.append(count)
            case (_, column):
                found.append(column + 10)
            case int():
                found.append(-1)
            case _:
                found.append(None)
    return found


def loops(a, b):
    found = []
    for i in range(a, b, 2):
        if i == 0:
            continue
        if i == 3:
            break
        found.append(i)
    else:
        found.append(99)
    while (a := a + 2) < 4:
        found.append(a)
    return [found, list(range(b, a, -3)), b in range(0, 6, 2), b in range(a)]


def generators(a, b):
    later = (n * b for n in range(3))
    return [
        list(_steps(a)),
        sum(later),
        next((n for n in _steps(b) if n > 2), None),
        _first_even([a, b]),
    ]


def iterators(a, b):
    rows = [[a, b], [1, 2], [3, 4]]
    return [
        list(zip(*rows, strict=False)),
        list(zip(rows[0], reversed(rows[1]), "xy", strict=False)),
        list(enumerate(rows[0], 1)),
        list(map(abs, rows[0])),
        list(filter(None, rows[0])),
        reduce(lambda x, y: x * y, rows[0]),
        any(all(n > 0 for n in row) for row in rows[:1]),
    ]


def combinatorics(a, b):
    row = [a, b, 3]
    return [
        list(itertools.product(row, repeat=2)),
        list(itertools.product(*[row, row[:1]])),
        [c for size in range(5) for c in itertools.combinations(row, size)],
        list(itertools.permutations(row, 2)),
        list(itertools.chain(row, range(2))),
        list(itertools.pairwise(row)),
        [(key, len(list(run))) for key, run in itertools.groupby(row)],
    ]


def constants(a, b):
    down, across = NAMES["up" if a > 0 else "down"]
    return [
        LINES[a % 3],
        down,
        across,
        NEIGHBOURS[a, b],
        a in SAFE,
        NAMES.get("left", b),
        WEIGHTS[1, b % 4],
    ]


def sets(a, b):
    seen = {(r, r * a % 7) for r in range(30)}
    seen.discard((2, 2))
    seen.add((a, b))
    small = {a, b, 1}
    small -= {2}
    return [
        len(seen),
        (3, 3) in seen,
        small | {4},
        small & SAFE,
        small <= {1, 2, 3},
        sorted(small ^ SAFE),
    ]


def dicts(a, b):
    table = {n * a: n for n in range(20)}
    table[b] = table.get(b, 0) + 1
    groups = defaultdict(list)
    for key, value in table.items():
        groups[key % 3].append(value)
    counts = Counter([a, b, a])
    return [
        table.pop(0),
        list(table),
        groups[0],
        counts[9],
        counts.most_common(1),
        {"a": a} == {"a": 1},
    ]


def strings(a, b):
    name = f"{'abcdefghij'[a]}{b}" + "!" * a
    word, number = f"take {b}".split()
    return [
        name,
        word.upper(),
        int(number),
        name.startswith("b"),
        "c" in name,
        "-".join(map(str, (a, b))),
    ]


def flood_fill(a, b):
    seen, count = set(), 0

    def is_inside(r, c):
        return abs(r - a) + abs(c - b) < 3

    def visit(r, c):
        nonlocal count
        if is_inside(r, c) and (r, c) not in seen:
            seen.add((r, c))
            count += 1
            for step in ((r + 1, c), (r - 1, c), (r, c + 1), (r, c - 1)):
                visit(*step)

    visit(a, b)
    queue = deque([a])
    while len(queue) < 20:
        queue.extend([queue.popleft() + 1] * 2)
    return [count, list(queue), _fibonacci(abs(a) + 5)]


def classes(a, b):
    stack, point = Doubling(a), Point(a, column=b)
    twin = copy.deepcopy(stack)
    stack.add(b)
    side = Side.LEFT if a < 0 else Side.RIGHT
    return [
        [stack.items, len(twin), stack.limit, point.column, point == (a, b), Counted(a).area],
        [a == Piece.KING, side.value, side is Side.LEFT, Counted(a) == Counted(b)],
    ]


def array_views(a, b):
    grid = _grid(a, b)
    grid[:, 0] += 1
    np.rot90(grid, a)[0, :2] = [7, 8]
    row = grid[1]
    row[-1] = 9
    grid[grid == 2] = 5
    return [
        grid.tolist(),
        grid[(a % 3, 1)],
        grid.T[1:].flatten().tolist(),
        np.fliplr(grid).diagonal().tolist(),
        row[row != 0].tolist(),
        grid[[0, 2], [1, 1]].tolist(),
    ]


def array_reductions(a, b):
    grid = _grid(a, b)
    return [
        [(grid == a).sum(), grid.max(), np.count_nonzero(grid), grid.argmax(), 0 in grid],
        [(grid == 9).any(), (grid[1:] > -9).all(), (grid[:, 1:] > 0).sum(), (grid.T > 0).sum()],
        (grid > 0).all(axis=1).tolist(),
        (grid * WEIGHTS[:, :3] + [1, 2, 3]).sum(axis=0).tolist(),
        [(r, c) for r, c in np.argwhere(grid == 0)],
        list(zip(*np.where(~(grid > 0) & (grid < 1)), strict=True)),
        np.where(grid > 0, 1, -grid).tolist(),
        np.array_equal(grid, grid.copy()),
    ]


def making_arrays(a, b):
    row = np.zeros(4, np.int8)
    row[: abs(a)] = b
    return [
        np.roll(row, 1).tolist(),
        np.concatenate([row, np.ones(2, int)]).tolist(),
        np.full((2, 2), a).shape,
        np.arange(6).reshape(2, -1).tolist(),
        np.maximum(np.abs(row), 2).tolist(),
        list(np.ndindex(2, 2)),
        np.flatnonzero(row).tolist(),
    ]


def long_ints(a, b):
    full = (1 << 64) - 1
    board = (0xF0F0F0F0F0F0F0F1 + a) << abs(b) & full
    lowest = board & -board
    return [
        [board, ~board & full, board >> 60, board % 7, board // 3, 2 ** (62 + abs(a)), full * b],
        [board.bit_count(), board.bit_length(), lowest.bit_length(), bin(board).count("1")],
        [board > full >> 1, board == lowest, bool(board), int(board), {board: a}[board]],
    ]


def caught_errors(a, b):
    row, found = [3, 1, 2], []
    for index in (a, b):
        try:
            try:
                found.append(row[index])
                found.append({1: 5, 2: 6}[index])
            except KeyError:
                found.append(row.index(index + 3))
        except (IndexError, ValueError):
            found.append(None)
        else:
            found.append(9)
    return found


def chosen_functions(a, b):
    point, name = Counted(a), "size" if b > 0 else "count"
    setattr(point, name, 7)
    return [
        SCORES["twice" if a > 0 else "less" if a else "sum"]((a, b)),
        (max if b else min)(a, 1),
        [getattr(point, name), point.size],
        reduce(operator.and_, [a, b, 7]),
    ]


def more_iterators(a, b):
    queue, ordered = deque(range(5)), [-2, 0, 0, 3]
    queue.rotate(a)
    bisect.insort(ordered, b)
    return [
        list(zip(itertools.repeat(a), range(b), strict=False)),
        list(zip("ab", itertools.count(b), strict=False)),
        list(itertools.islice(itertools.cycle([a, b, 7]), 1, 8, 2)),
        list(itertools.zip_longest([a], [b, 2], fillvalue=0)),
        list(itertools.dropwhile(lambda n: n > 0, [a, b, 1])),
        list(itertools.compress([1, 2], [a, b])),
        list(itertools.starmap(_larger, [(a, b), (b, 0)])),
        list(itertools.accumulate([a, b, 0], max, initial=-1)),
        [list(queue), ordered, bisect.bisect_left(ordered, a), math.comb(5, abs(a))],
        [math.isqrt(a * a + 1), sorted(Counter([a, b, a]).elements()), Counter([a, b]).total()],
        [[c.isspace(), c.isupper(), c.islower()] for c in " aB1"[a:]],
        f"{a}-{b}".partition("-"),
    ]


def _larger(a, b):
    return max(a, b)


def joining_arrays(a, b):
    grid = _grid(a, b)
    return [
        np.vstack([grid, grid[0]]).tolist(),
        np.hstack([grid, grid]).tolist(),
        np.stack([grid[0], grid[1]]).tolist(),
        np.append(grid[0], a).tolist(),
        np.pad([n for n in (a, b) if n > 0], 1).tolist(),
        np.array([a, b / 2]).tolist(),
        np.pad(grid, 1, constant_values=b).tolist(),
        np.pad(grid[0], (0, abs(a))).tolist(),
    ]


def windows_of_arrays(a, b):
    grid = _grid(a, b)
    return [
        np.convolve(grid[0], [1, b], "valid").tolist(),
        np.convolve(grid[0], [1, b], "same").tolist(),
        convolve2d(grid == a, np.eye(2, dtype=int), mode="same").tolist(),
        convolve2d(grid, [[1, 2], [b, 0]]).tolist(),
        sliding_window_view(grid, (1, 2)).sum(axis=-1).tolist(),
        [np.unique(grid).tolist(), np.diff(grid[0]).tolist(), grid[0].prod()],
        np.bincount(abs(grid[0]), minlength=3).tolist(),
    ]
