"""An operator's own list of outlets: a CSV or TSV file, as people and spreadsheets save it."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from pipeline.model.addresses import domain_of, outlet_host
from pipeline.model.errors import InputError
from pipeline.model.profiles import MAX_LIST_BYTES, MAX_OUTLETS, Profile
from pipeline.model.states import postal_code
from pipeline.model.terms import Medium, RosterSource, Scope
from pipeline.model.text import plain_words, visible
from pipeline.roster.platforms import is_platform

_MAX_ROWS_ABOVE_HEADER = 50
_MAX_LINES_IN_ROW = 50
_DELIMITERS = ",;\t|"
# Headings with everything but letters and digits taken out, and the field that each stands for.
_FIELDS = {
    **dict.fromkeys(("url", "urls", "website", "websites", "websiteurl", "domain", "domains", "domainname"), "address"),
    **{field: field for field in ("name", "city", "state", "owner", "county", "medium", "scope")},
    "countyname": "county",
    **dict.fromkeys(("countyfips", "fips", "fipscode", "countyfipscode"), "county_fips"),
}
# What people and spreadsheets write in a cell that they have nothing for.
_NOTHING = {"-", "--", "–", "—", "?", "n/a", "#n/a", "none", "null", "unknown"}
_MEDIA = {medium.value: medium for medium in Medium} | {"television": Medium.TV, "print": Medium.NEWSPAPER}
_SCOPES = {scope.value: scope for scope in Scope}
_NOT_UTF8 = (
    "the file is not UTF-8 text: in Excel choose Save As and “CSV UTF-8”, "
    "in Google Sheets choose Download and “Comma-separated values”"
)


@dataclass(frozen=True, slots=True)
class Row:
    line: int  # in the file, from 1
    text: str  # the address as written
    profile: Profile | None  # with only what the row's cells say
    problem: str | None  # why there is no profile
    counties: tuple[str, ...] = ()  # as written: a name needs a state, which may be known only to the roster
    unread: tuple[str, ...] = ()  # why a cell was left out of the profile


@dataclass(frozen=True, slots=True)
class _Record:
    line: int
    last_line: int
    cells: list[str] | None  # None where the line cannot be split


@dataclass(frozen=True, slots=True)
class _Header:
    line: int
    last_line: int
    cells: list[str]
    delimiter: str


def parse(body: bytes) -> list[Row]:
    """One Row for each non-empty row under the header. Raises InputError where the whole file is unusable."""
    lines = _lines(body)
    header = _find_header(lines)
    columns = _columns(header)
    records = list(islice(_records(lines, header.delimiter, start=header.last_line), MAX_OUTLETS + 1))
    if len(records) > MAX_OUTLETS:
        raise InputError(f"the file has more than {MAX_OUTLETS:,} rows, which is the most that a roster can hold")
    return [_row(record, lines, header, columns) for record in records]


def _lines(body: bytes) -> list[str]:
    if len(body) > MAX_LIST_BYTES:
        raise InputError(f"the file is larger than {MAX_LIST_BYTES // 2**20} MiB")
    if b"\0" in body[:4]:  # UTF-16 with no byte-order mark would pass for UTF-8
        raise InputError(_NOT_UTF8)
    try:
        return io.StringIO(body.decode("utf-8-sig"), newline="").readlines()
    except UnicodeDecodeError:
        raise InputError(_NOT_UTF8) from None


def _records(lines: list[str], delimiter: str, start: int = 0) -> Iterator[_Record]:
    """The non-empty rows after the first `start` lines."""
    while start < len(lines):
        if not lines[start].strip(" \r\n" + _DELIMITERS):
            start += 1
            continue
        cells, length = _split(lines[start : start + _MAX_LINES_IN_ROW], delimiter)
        if cells is None or any(map(_tidy, cells)):
            yield _Record(start + 1, start + length, cells)
        start += length


def _split(lines: list[str], delimiter: str) -> tuple[list[str] | None, int]:
    """The cells of the row that begins these lines, and how many lines it takes."""
    # The added line is reached only by a quote that is still open at the end.
    reader = csv.reader([*lines, ""], delimiter=delimiter, skipinitialspace=True)
    try:
        cells = next(reader)
        if reader.line_num > 1:
            # A cell may hold line breaks, but a stray quote must not swallow the rows after it.
            next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return None, 1
    return cells, reader.line_num


def _find_header(lines: list[str]) -> _Header:
    """The row that names the most fields, so that a title or Excel's `sep=` line above it is passed over."""
    candidates = [
        _Header(record.line, record.last_line, record.cells, delimiter)
        for delimiter in _DELIMITERS
        for record in islice(_records(lines, delimiter), _MAX_ROWS_ABOVE_HEADER + 1)
        if record.cells and "address" in map(_field, record.cells)
    ]
    if candidates:
        return max(candidates, key=lambda header: (len(set(map(_field, header.cells)) - {None}), -header.line))
    if not lines:
        raise InputError("the file is empty")
    raise InputError("the file has no column of addresses: put url, website or domain at the top of that column")


def _field(heading: str) -> str | None:
    return _FIELDS.get(re.sub(r"[\W_]+", "", heading).lower())


def _columns(header: _Header) -> dict[str, int]:
    columns: dict[str, int] = {}
    for index, heading in enumerate(header.cells):
        field = _field(heading)
        if field in columns:
            raise InputError(
                f"line {header.line}: columns {columns[field] + 1} and {index + 1} could both be the {field}, "
                "so rename or remove one"
            )
        if field:
            columns[field] = index
    return columns


def _row(record: _Record, lines: list[str], header: _Header, columns: dict[str, int]) -> Row:
    if record.cells is None:
        problem = "has a quote mark that is not closed, or a cell that is too long"
        return Row(record.line, _tidy(lines[record.line - 1][:200]), None, problem)
    values = {field: _tidy(record.cells[index]) for field, index in columns.items() if index < len(record.cells)}
    address = values.get("address", "")
    if _is_shifted(record.cells, lines[record.line - 1], header):
        problem = f"has more cells than the header: put quotes round any cell with {header.delimiter!r} in it"
        return Row(record.line, address, None, problem)
    try:
        filled = {field: text for field, text in values.items() if text and text.lower() not in _NOTHING}
        profile = _profile(filled)
    except InputError as error:
        return Row(record.line, address, None, str(error))
    unread = [
        f"unknown {field} {filled[field][:60]!r}: give {' or '.join(valid)}"
        for field, valid in (("medium", Medium), ("scope", Scope))
        if field in filled and getattr(profile, field) is None
    ]
    counties = [filled[field] for field in ("county_fips", "county") if field in filled]
    return Row(record.line, address, profile, None, counties=tuple(counties), unread=tuple(unread))


def _is_shifted(cells: list[str], line: str, header: _Header) -> bool:
    surplus = cells[len(header.cells) :]
    if not surplus:
        return False
    if any(map(_tidy, surplus)):
        return True
    # Empty surplus is mostly a trailing delimiter, but `Smith, Jones` unquoted also pushes an empty last cell out.
    # That shows as a space after some delimiters and not after others.
    gaps = re.findall(re.escape(header.delimiter) + r"( *)\w", re.sub(r'"[^"]*"', "", line))
    return any(gaps) and not all(gaps)


def _profile(values: dict[str, str]) -> Profile:
    address = visible(values.get("address", "")).strip()
    if not address:
        raise InputError("has no address")
    host = outlet_host(address)
    domain = domain_of(host)
    if is_platform(domain):
        raise InputError(f"{domain} is a shared platform, whose robots.txt is not the outlet's own")
    owner = values.get("owner")
    return Profile(
        domain=domain,
        host=host,
        name=values.get("name"),
        city=values.get("city"),
        state=_state(values.get("state", "")),
        scope=_SCOPES.get(" ".join(plain_words(values.get("scope", "")))),
        medium=_MEDIA.get(" ".join(plain_words(values.get("medium", "")))),
        owner=owner,
        owner_source=RosterSource.OPERATOR if owner else None,
    )


def _state(text: str) -> str | None:
    code = postal_code(text)
    if text and not code:
        raise InputError(f"unknown state {text[:60]!r}: give a US state's name or postal code, or leave it empty")
    return code


def _tidy(cell: str) -> str:
    return " ".join(cell.split())
