"""A robots.txt, or the difference between two, as numbered lines of HTML, cut to a size that opens."""

import re
from collections.abc import Collection, Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from html import escape
from itertools import islice, pairwise
from typing import NamedTuple

from markupsafe import Markup

from pipeline.model.terms import Status
from pipeline.model.text import printable
from pipeline.model.verdict import Verdict
from pipeline.robots.parse import split_lines

MOST_LINES = 5000
_LONGEST_LINE = 400
_SHORT = 30  # lines. Up to here the whole is its own excerpt.
_MOST_IN_FOCUS = 24
_AROUND = 2
_MOST_MATCHED = 600  # lines. Matching can take the cube of their number.
_SMALL = 32 * 1024  # bytes
_ARCHIVE_NAME = re.compile(r"archive\.org_bot|ia_archiver", re.IGNORECASE)
Edit = tuple[int, int, int, int]  # a range of the old lines, and the range of the new ones that replaces it


class Line(NamedTuple):
    label: str
    text: str
    role: str = ""  # a CSS class, which highlights it


_GAP = Line("⋮", "")


class Shown(NamedTuple):
    excerpt: Markup
    whole: Markup | None  # None where the excerpt is all of it
    length: int


def _html(line: Line) -> str:
    text = escape(line.text[:_LONGEST_LINE], quote=False) + (" […]" if len(line.text) > _LONGEST_LINE else "")
    if line.role:
        return f'<mark class="{line.role}"><i>{line.label}</i>{text}\n</mark>'
    return f"<span><i>{line.label}</i>{text}\n</span>"


def _block(lines: Sequence[Line]) -> Markup:
    return Markup(f'<pre class="lines" tabindex="0">{printable("".join(map(_html, lines)))}</pre>')


def _near(focus: Collection[int], length: int, after: int = _AROUND) -> Iterator[int | None]:
    """The positions around `focus`, with None for each gap."""
    previous = -1
    for position in sorted({near for at in focus for near in range(max(at - _AROUND, 0), min(at + after + 1, length))}):
        if position > previous + 1:
            yield None
        yield (previous := position)
    if previous < length - 1:
        yield None


def marked_file(body: bytes, verdict: Verdict) -> Shown:
    texts = split_lines(body)
    # By importance, since a long file's excerpt cannot hold them all.
    marked = (
        ("rule", verdict.story_lines),
        ("agent", verdict.agent_lines[: _MOST_IN_FOCUS // 2]),
        ("rule" if verdict.robots_status == Status.BLOCKED else "path", verdict.rule_lines),
        ("allow", verdict.exception_lines),
        ("agent", verdict.agent_lines),
    )
    roles: dict[int, str] = {}
    for role, numbers in marked:
        for number in numbers:
            roles.setdefault(number - 1, role)

    def line(position: int) -> Line:
        return Line(str(position + 1), texts[position], roles.get(position, ""))

    whole = _block([line(position) for position in range(min(len(texts), MOST_LINES))])
    if len(texts) <= _SHORT:
        return Shown(whole, None, len(texts))
    shown = _near(list(islice(roles, _MOST_IN_FOCUS)) or range(10), len(texts))
    return Shown(_block([_GAP if position is None else line(position) for position in shown]), whole, len(texts))


def marked_lines(body: bytes, roles: dict[int, str]) -> Markup:
    """`roles` is by line number."""
    texts = split_lines(body)
    shown = _near([number - 1 for number in roles], len(texts))
    return _block([_GAP if p is None else Line(str(p + 1), texts[p], roles.get(p + 1, "")) for p in shown])


def _shared_start(old: Sequence[str], new: Sequence[str]) -> int:
    return next((at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))


def _edits(old: list[str], new: list[str]) -> list[Edit]:
    start = _shared_start(old, new)
    end = _shared_start(old[start:][::-1], new[start:][::-1])
    a, b = old[start : len(old) - end], new[start : len(new) - end]
    if max(len(a), len(b)) > _MOST_MATCHED:
        return [(start, start + len(a), start, start + len(b))]
    opcodes = SequenceMatcher(None, a, b).get_opcodes()
    return [(i + start, j + start, k + start, m + start) for tag, i, j, k, m in opcodes if tag != "equal"]


def _slid_down(old: list[str], new: list[str], edits: list[Edit]) -> Iterator[Edit]:
    """Groups often end alike, so a match can take a new group's Disallow from the one above it. This gives it back."""
    for (i, j, k, m), (limit, *_) in pairwise([*edits, (len(old), 0, 0, 0)]):
        while j < limit and ((i == j and new[k] == new[m]) or (k == m and old[i] == old[j])):
            i, j, k, m = i + 1, j + 1, k + 1, m + 1
        yield i, j, k, m


def _compared(old: list[str], new: list[str]) -> Iterator[Line]:
    """Every line of both. A removed line has its old number, and the others their new one."""
    done = 0
    for old_start, old_end, new_start, new_end in _slid_down(old, new, _edits(old, new)):
        yield from (Line(str(at + 1), new[at]) for at in range(done, new_start))
        yield from (Line(f"{at + 1} −", old[at], "gone") for at in range(old_start, old_end))
        yield from (Line(f"{at + 1} +", new[at], "new") for at in range(new_start, new_end))
        done = new_end
    yield from (Line(str(at + 1), new[at]) for at in range(done, min(len(new), done + _AROUND + 1)))


def _difference(before: bytes, after: bytes) -> Shown:
    lines = list(_compared(split_lines(before), split_lines(after)))
    changed = [position for position, line in enumerate(lines) if line.role]

    def block(focus: list[int], after: int = _AROUND) -> Markup:
        shown = islice(_near(focus, len(lines), after), MOST_LINES)
        return _block([_GAP if position is None else lines[position] for position in shown])

    if len(changed) <= _SHORT:
        return Shown(block(changed), None, len(changed))
    named = [position for position in changed if _ARCHIVE_NAME.search(lines[position].text)]
    return Shown(block(named[:6] or changed[:_MOST_IN_FOCUS], 4), block(changed[:MOST_LINES]), len(changed))


_remembered_difference = lru_cache(maxsize=256)(_difference)


def difference(before: bytes, after: bytes) -> Shown:
    """A chain's outlets share their files, so small comparisons are remembered."""
    return (_remembered_difference if len(before) + len(after) < _SMALL else _difference)(before, after)
