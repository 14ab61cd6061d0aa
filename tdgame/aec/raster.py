"""Turns a terminal picture into pixels, so that every game has an image."""

from functools import cache
from pathlib import Path

import matplotlib
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont
from rich.console import Console
from rich.terminal_theme import DIMMED_MONOKAI as THEME
from rich.text import Text

_WIDTH, _HEIGHT, _FONT_SIZE = 12, 24, 20  # of a character, in pixels


def rasterise(text: Text, columns: int = 0, rows: int = 0) -> NDArray[np.uint8]:
    """Return an RGB image with a margin: of exactly this many characters, or else as needed."""
    lines, console = text.split("\n"), Console()
    columns, rows = columns or max(map(len, lines)), rows or len(lines)
    size = (columns + 2) * _WIDTH, (rows + 2) * _HEIGHT
    image = Image.new("RGB", size, THEME.background_color)
    for row, line in enumerate(lines, 1):
        left, top = _WIDTH, row * _HEIGHT
        for letters, style, _ in line.render(console):
            ink, ground = THEME.foreground_color, THEME.background_color
            if style and style.color:
                ink = style.color.get_truecolor(THEME)
            if style and style.bgcolor:
                ground = style.bgcolor.get_truecolor(THEME, foreground=False)
            for letter in letters:
                image.paste(_glyph(letter, ink, ground), (left, top))
                left += _WIDTH
    return np.array(image)


@cache
def _glyph(letter: str, ink: tuple[int, int, int], ground: tuple[int, int, int]) -> Image.Image:
    # Matplotlib ships a font that has the characters for boxes.
    path = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSansMono.ttf")
    glyph = Image.new("RGB", (_WIDTH, _HEIGHT), ground)
    ImageDraw.Draw(glyph).text((0, 0), letter, ink, ImageFont.truetype(path, _FONT_SIZE))
    return glyph
