"""A comparison as a table, with a row for each run."""

import codecs
import csv
import io
import math
import os
from typing import Any

import numpy as np

from tdgame.core.paths import typed_path, writable_path
from tdgame.storage.atomic import write_atomically
from tdgame.training.comparison import Comparison

_FIRST_COLUMNS = "learner", "seed", "measure"


def check_file(file: str | os.PathLike[str]) -> None:
    """Refuse, before the work, a file that cannot be written or holds something else."""
    start = ",".join(_FIRST_COLUMNS).encode()
    writable_path(file, "an earlier comparison", start, codecs.BOM_UTF8 + start)


def write(found: Comparison, file: str | os.PathLike[str]) -> None:
    text = io.StringIO()
    table = csv.writer(text)
    figures = "whole_run", "last_tenth", "final", "win_rate"
    points = [f"{found.budget.unit}={x:.10g}" for x in found.x]
    table.writerow([*_FIRST_COLUMNS, *found.sweep, *figures, *points])
    for entry in found.learners:
        swept = [_text(entry.settings.get(key)) for key in found.sweep]
        wins = np.full(found.runs, np.nan) if entry.win_rates is None else entry.win_rates
        columns = entry.whole_runs, entry.last_tenths, entry.finals, wins, entry.curves
        for seed, row in enumerate(np.column_stack(columns).tolist(), found.seed):
            numbers = ["" if math.isnan(number) else f"{number:.7g}" for number in row]
            table.writerow([_text(entry.learner), seed, found.measure, *swept, *numbers])
    write_atomically(typed_path(file), text.getvalue().encode())


def _text(value: Any) -> Any:
    """Keep a spreadsheet from taking a name for a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@")) else value
