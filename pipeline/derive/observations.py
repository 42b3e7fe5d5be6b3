"""The observations as they are exported. The log keeps any 200 body, and whether that is a file is concluded here."""

import pyarrow as pa
import pyarrow.compute as pc


def concluded(logged: pa.Table, verdicts: pa.Table) -> pa.Table:
    """Gives each body that is no robots.txt its `failure_reason`, and takes its `sha256` away."""
    by_body = verdicts["failure_reason"].take(pc.index_in(logged["sha256"], verdicts["sha256"]))
    reasons = pc.coalesce(logged["failure_reason"], by_body)
    changed = {"failure_reason": reasons, "sha256": pc.if_else(reasons.is_null(), logged["sha256"], None)}
    return pa.table({name: changed.get(name, logged[name]) for name in logged.column_names})
