"""A run's progress on standard error: a bar on a terminal, and a line now and then in a log."""

import contextlib
import time
from collections.abc import Callable, Iterator

from rich.console import Console
from rich.progress import BarColumn, TextColumn
from rich.progress import Progress as Bar

from pipeline.cli.common import warn
from pipeline.model.progress import Progress
from pipeline.wording.labels import STAGES, how_far

_SECONDS_BETWEEN_LINES = 60


def _lines() -> Callable[[Progress], None]:
    stage, said_at = "", 0.0

    def tell(progress: Progress) -> None:
        nonlocal stage, said_at
        if progress.stage != stage or time.monotonic() - said_at > _SECONDS_BETWEEN_LINES:
            stage, said_at = progress.stage, time.monotonic()
            warn(f"{STAGES[progress.stage]} {how_far(progress)}".strip())

    return tell


@contextlib.contextmanager
def progress_bar() -> Iterator[Callable[[Progress], None]]:
    console = Console(stderr=True)
    if not console.is_terminal:
        yield _lines()
        return
    columns = (TextColumn("{task.description}"), BarColumn(), TextColumn("{task.fields[how_far]}"))
    with Bar(*columns, console=console, transient=True) as bar:
        task = bar.add_task("Starting.", total=None, how_far="")
        yield lambda now: bar.update(
            task, description=STAGES[now.stage], completed=now.done, total=now.total or None, how_far=how_far(now)
        )
