"""Rows for a chart or a table."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from pipeline.model.text import printable


def frame_of(rows: Sequence[dict[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame([{name: printable(v) if isinstance(v, str) else v for name, v in row.items()} for row in rows])
