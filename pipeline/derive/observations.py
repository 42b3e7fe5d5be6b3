"""The observations as they are exported. The log keeps any 200 body, and whether that is a file is concluded here."""

import pyarrow as pa
import pyarrow.compute as pc

from pipeline.model.terms import Failure


def _keys(rows: pa.Table) -> pa.ChunkedArray:
    return pc.binary_join_element_wise(rows["domain"], rows["at"].cast(pa.int64()).cast(pa.string()), " ")


def concluded(logged: pa.Table, verdicts: pa.Table, blank_failures: pa.Table) -> pa.Table:
    """Gives each body that is no robots.txt its `failure_reason`, and takes its `sha256` away."""
    by_body = verdicts["failure_reason"].take(pc.index_in(logged["sha256"], verdicts["sha256"]))
    blank = pc.if_else(pc.is_in(_keys(logged), _keys(blank_failures)), Failure.BLANK_FILE, None)
    reasons = pc.coalesce(logged["failure_reason"], by_body, blank)
    changed = {"failure_reason": reasons, "sha256": pc.if_else(reasons.is_null(), logged["sha256"], None)}
    return pa.table({name: changed.get(name, logged[name]) for name in logged.column_names})
