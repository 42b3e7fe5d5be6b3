"""An outlet's share image."""

import io
import textwrap
from unicodedata import combining, normalize

from PIL import Image, ImageDraw, ImageFont

from pipeline.model.tables import Outlet
from pipeline.wording import formats, labels, sentences

SIZE = (1200, 630)
_MARGIN = 70
_PAPER, _INK, _QUIET = "#FDFCF9", "#1C1B19", "#5F5B53"
_PLAIN = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "–": "-", "—": "-"})


def _plain(text: str) -> str:
    """Pillow's own font, the only one that every machine has, knows little beyond ASCII."""
    letters = (letter for letter in normalize("NFKD", text.translate(_PLAIN)) if not combining(letter))
    return "".join(letter if " " <= letter <= "~" else "?" for letter in letters)


def _write(draw: ImageDraw.ImageDraw, text: str, top: int, size: int, most_lines: int, colour: str = _INK) -> int:
    """Returns where the next text can start."""
    font, room = ImageFont.load_default(size), SIZE[0] - 2 * _MARGIN
    for width in range(int(room / size * 2.3), 5, -2):
        lines = textwrap.wrap(_plain(text[:400]), width, max_lines=most_lines, placeholder="...")
        if all(font.getlength(line) <= room for line in lines):
            break
    for line in lines:
        draw.text((_MARGIN, top), line, colour, font)
        top += round(size * 1.25)
    return top + 16


def card(outlet: Outlet, fictional: bool) -> bytes:
    image = Image.new("RGB", SIZE, _PAPER)
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 0, 24, SIZE[1]), labels.COLOURS[outlet.robots_status])
    top = _write(draw, f"{outlet.domain}  |  {labels.status_label(outlet)}", 50, 28, 1, _QUIET)
    top = _write(draw, outlet.name, top, 64, 1)
    top = _write(draw, f"{sentences.finding(outlet)}.", top, 42, 3)
    _write(draw, " ".join(sentences.details(outlet)), top, 27, 5, _QUIET)
    checked = f"Checked {formats.day(outlet.checked_at)}." if outlet.checked_at else ""
    _write(draw, f"IA Blackout Pulse. {labels.FICTIONAL if fictional else checked}", 556, 26, 1, _QUIET)
    image.save(png := io.BytesIO(), "PNG")
    return png.getvalue()
