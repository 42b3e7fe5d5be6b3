"""What the Archive has answered, so that nothing is asked twice but to confirm an empty answer."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from pipeline.derive.sorted_rows import ends, search_keys, starts, times, values
from pipeline.model.terms import CopySource, Outcome, Topic

COLUMNS = ["domain", "at", "topic", "since", "outcome", "found_at", "copies"]
_EMPTY_ASKED_EVERY = timedelta(days=30)

Key = tuple[str, Topic, datetime | None]  # domain, topic and `since`


def is_worth_repeating(empties: int, last_at: datetime, run_started_at: datetime) -> bool:
    """An empty answer can be a passing fault. It is asked for again in the next run, and after that monthly."""
    return last_at < run_started_at and (empties == 1 or run_started_at - last_at >= _EMPTY_ASKED_EVERY)


@dataclass(frozen=True, slots=True)
class Answer:
    at: datetime
    empties: int  # in a row, up to this one
    found_at: datetime | None


@dataclass(frozen=True)
class Answers:
    latest: dict[Key, Answer]
    unfounded: dict[Key, datetime]  # logged without the copies that they rest on, as in a backup taken file by file


def _copies_logged(observations: pd.DataFrame, questions: pd.DataFrame) -> np.ndarray:
    """For each question, how many of its outlet's past copies had been logged by then."""
    past = observations.loc[observations["source"] != CopySource.LIVE, ["domain", "recorded_at"]]
    logged = np.sort(search_keys(past["domain"].cat.codes.to_numpy(), times(past, "recorded_at")))
    code = past["domain"].cat.categories.get_indexer(pd.Index(questions["domain"]))
    earliest = search_keys(code, np.zeros(len(code), "datetime64[ms]"))
    by_then = np.searchsorted(logged, search_keys(code, times(questions)), "right")
    return np.asarray(by_then - np.searchsorted(logged, earliest))


def read_answers(questions: pd.DataFrame, observations: pd.DataFrame) -> Answers:
    rows = questions[questions["outcome"] != Outcome.ERROR]
    rows = rows.assign(subject=times(rows, "since").astype("int64"), empty=rows["outcome"] == Outcome.EMPTY)
    rows = rows.sort_values(["domain", "topic", "subject", "at"], kind="stable")
    last, run_starts = ends(rows, "topic", "subject"), starts(rows, "topic", "subject", "empty")
    in_a_row = last - run_starts[np.searchsorted(run_starts, last, "right") - 1] + 1
    rows = rows.take(last).assign(in_a_row=in_a_row)
    rows["founded"] = rows["copies"] <= _copies_logged(observations, rows)
    answers = Answers({}, {})
    names = ("domain", "topic", "since", "at", "empty", "in_a_row", "found_at", "founded")
    for domain, topic, since, at, empty, count, found_at, founded in values(rows, np.arange(len(rows)), *names):
        if founded:
            answers.latest[domain, Topic(topic), since] = Answer(at, count if empty else 0, found_at)
        else:
            answers.unfounded[domain, Topic(topic), since] = at
    return answers
