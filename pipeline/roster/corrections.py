"""Takes the corrections out of an article. One may name a site only in order to withdraw it."""

import re

from bs4.element import NavigableString

_LABEL = r"(?:corrections?|corrected|clarifications?|(?:an? )?editor[’']?s[’']? note|note from the editors?)"
_PIECE = r"(?:story|article|post|piece|report|list|table|chart)"
_ONLY_A_LABEL = re.compile(rf"\W*+{_LABEL}(?:\W++(?:and |amplifications?|clarifications?))*+\W*+", re.IGNORECASE)
_CORRECTION = re.compile(
    # A label opens a sentence, and perhaps a date stands between it and its colon or dash.
    rf"(?:^\W*+|[(\[]|(?<=[.!?”] )){_LABEL}(?:\s*+[.–—-]|[^:]{{0,45}}:)"
    rf"|\b(?:an earlier|a previous|a prior|an initial|the original|earlier|previous) versions?"
    rf"(?: of (?:this|the|our) (?:\w+ )?{_PIECE}|,? (?:\w+ly|listed|named|said|included|mis\w+))"
    rf"|\bthis {_PIECE} (?:has (?:since )?been|was) (?:updated|corrected|amended|changed|revised|edited)"
    rf"|\bthis {_PIECE} (?:originally|previously|initially|incorrectly|mistakenly|erroneously)"
    r"|\b(?:because of|due to) an? (?:editing|reporting) error|\bwe regret the error",
    re.IGNORECASE,
)
_UP_TO_LAST_SENTENCE = re.compile(r".*(?:[.!?][”\"]? |(?=[(\[]))", re.DOTALL)


def remove_corrections(passages: list[list[NavigableString]]) -> None:
    """A correction runs from its sentence to the end of its passage, or fills the one after a bare heading."""
    after_label = False
    for passage in passages:
        # One space for each blank character, so that positions hold.
        text = re.sub(r"\s", " ", "".join(passage))
        if not text.strip():
            continue
        if after_label:
            _cut(passage, 0)
        elif found := _CORRECTION.search(text):
            before = _UP_TO_LAST_SENTENCE.match(text, 0, found.start() + 1)
            _cut(passage, before.end() if before else 0)
        after_label = _ONLY_A_LABEL.fullmatch(text) is not None


def _cut(passage: list[NavigableString], kept: int) -> None:
    for piece in passage:
        if kept < len(piece):
            if link := piece.find_parent("a"):
                del link["href"]
            piece.replace_with(str(piece)[: max(kept, 0)])
        kept -= len(piece)
