"""Checks a store: every body against its hash, every log file, and every published verdict against its body."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from pipeline.columns import from_arrow
from pipeline.errors import StoreError
from pipeline.rebuild import publish
from pipeline.records import Observation, RosterEntry, Run
from pipeline.robots.verdict import judge
from pipeline.store import log, published
from pipeline.store.bodies import body_path, read_body, stored_hashes
from pipeline.store.folder import Store
from pipeline.store.verdicts import forget_verdicts
from pipeline.tables import Outlet

LOG, BODY, TABLE = "log", "body", "table"
REMEDIES = {
    LOG: "A log file cannot be rebuilt. Restore it from a backup, or move it out of the store to go on without it.",
    BODY: "Restore a body from a backup. If an outlet still serves it, `refresh --only SHA256` mends it.",
    TABLE: "Tables are derived. Run `ia-blackout-pulse verify --rebuild` to make them again.",
}


@dataclass
class Findings:
    problems: list[tuple[str, str]] = field(default_factory=list)  # what is affected, and how
    log_files: int = 0
    bodies: int = 0
    verdicts: int = 0


def _missing_log_files(store: Store) -> Iterator[Path]:
    """The runs say which files there should be."""
    if not log.log_files(store, RosterEntry) and log.log_files(store, Run):
        yield log.log_path(store, RosterEntry, "*")
    for path in log.log_files(store, Run):
        try:
            rows = from_arrow(Run, log.read_file(path, Run))
        except StoreError:
            continue
        expected = (
            log.log_path(store, log.STAGES[row.source], row.run_id)
            for row in rows
            if row.source in log.STAGES and row.succeeded
        )
        yield from (file for file in expected if not file.exists())


def _check_log(store: Store, findings: Findings) -> set[str]:
    """Returns the hashes that it names."""
    named: set[str] = set()
    for kind in log.FOLDERS:
        for path in log.log_files(store, kind):
            findings.log_files += 1
            try:
                table = log.read_file(path, kind)
            except StoreError:
                findings.problems.append((LOG, f"damaged log file: {path}"))
            else:
                named.update(table["sha256"].drop_null().unique().to_pylist() if kind is Observation else ())
    findings.problems += [(LOG, f"missing log file: {path}") for path in _missing_log_files(store)]
    return named


def _check_bodies(store: Store, named: set[str], findings: Findings) -> None:
    stored = stored_hashes(store)
    findings.bodies = len(stored)
    for sha256 in sorted(named | stored):
        if read_body(store, sha256) is None:
            findings.problems.append(
                (BODY, f"{'damaged' if sha256 in stored else 'missing'} body: {body_path(store, sha256)}")
            )


def _agrees(outlet: Outlet, body: bytes) -> bool:
    verdict = judge(body)
    if outlet.blackout is None:  # unknown by now, so it lists no agents
        return outlet.verdict == replace(verdict, blackout_agents=[])
    status = outlet.robots_status in (verdict.robots_status, "unreachable")
    return status and outlet.blackout == verdict.blackout and outlet.verdict == verdict


def _check_tables(store: Store, findings: Findings) -> None:
    folder = published.current_folder(store)
    if folder is None:
        findings.problems.append((TABLE, f"missing tables: {store.path / 'tables'}"))
        return
    for name, kind in published.KINDS.items():
        try:
            table = published.read_table(folder, name)
        except (FileNotFoundError, StoreError) as error:
            state = "damaged" if isinstance(error, StoreError) else "missing"
            findings.problems.append((TABLE, f"{state} table: {folder / name}.parquet"))
            continue
        for outlet in from_arrow(Outlet, table) if kind is Outlet else ():
            if (body := read_body(store, outlet.robots_sha256 or "")) is not None:
                findings.verdicts += 1
                if not _agrees(outlet, body):
                    findings.problems.append((TABLE, f"wrong verdict: {outlet.domain} is not what its file says"))


def verify(store: Store) -> Findings:
    findings = Findings()
    _check_bodies(store, _check_log(store, findings), findings)
    with store.writing():  # so that a run cannot replace the tables halfway through
        _check_tables(store, findings)
    return findings


def rebuild(store: Store) -> None:
    forget_verdicts(store)
    publish(store)
