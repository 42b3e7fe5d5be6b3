from dataclasses import dataclass

from pipeline.model.columns import from_arrow, to_arrow
from pipeline.model.terms import Status


@dataclass
class Sample:
    text: str | None
    texts: list[str]
    pairs: dict[str, Status]


def test_rows_come_back_as_they_were():
    rows = [Sample(None, [], {}), Sample("", [""], {"": ""}), Sample("open", ["b", "a", "b"], {"b": "a", "a": "b"})]
    assert from_arrow(Sample, to_arrow(Sample, rows)) == rows


def test_rows_share_their_repeated_texts_and_nothing_that_can_change():
    row = Sample("blocked", ["ia_archiver"], {"ia_archiver": "blocked"})
    first, second = from_arrow(Sample, to_arrow(Sample, [row, row]))
    assert first.text is second.text
    assert first.texts[0] is second.texts[0]
    assert first.pairs["ia_archiver"] is second.pairs["ia_archiver"]
    assert first.texts is not second.texts
    assert first.pairs is not second.pairs
