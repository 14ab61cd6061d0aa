"""What an experiment returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tdgame.gym.maps import Map
from tdgame.plots.chart import Chart


@dataclass
class Finding:
    title: str
    sentence: str  # worded from the figures, whatever they turn out to be
    figures: dict[str, dict[str, float]]  # a table, by row and column
    charts: Sequence[Chart]
    maps: Sequence[Map] = ()
    name: str = ""
    runs: int = 0
    seed: int = 0

    @property
    def heading(self) -> str:
        return f"{self.title}, {self.runs:,} run{'s' * (self.runs > 1)}"

    def as_json(self) -> dict[str, Any]:
        charts = [
            {"title": c.title, "x": c.x, "y": c.y, "lines": [line.as_json() for line in c.lines]}
            for c in self.charts
        ]
        return {
            "name": self.name,
            "title": self.title,
            "runs": self.runs,
            "seed": self.seed,
            "finding": self.sentence,
            "figures": self.figures,
            "charts": charts,
        }
