"""A whole release of five years."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks import Figure
from benchmarks.busy import megabytes
from benchmarks.stores import FIVE_YEARS, Stores
from pipeline import ROOT


def _release(store: Path, output: Path) -> tuple[float, float]:
    """Its seconds, and the most memory that it held."""
    line, start, most = [sys.executable, "-m", "ia_blackout_pulse", "release", "-o", str(output)], time.monotonic(), 0.0
    environment = os.environ | {"PULSE_DATA_DIR": str(store)}
    with subprocess.Popen(line, cwd=ROOT, env=environment, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            most = max(most, megabytes(process.pid))
            time.sleep(0.02)
    seconds = time.monotonic() - start
    assert process.returncode == 0, "the release failed"
    shutil.rmtree(output)
    return seconds, most


def measure(stores: Stores, scratch: Path) -> Iterator[Figure]:
    small, large = stores.get(1_000, FIVE_YEARS), stores.get(10_000, FIVE_YEARS)
    (base, _), (ours, peak) = _release(small, scratch / "release"), _release(large, scratch / "release")
    work, baseline = "A release of five years of 10,000 outlets", f"1,000 outlets {base:.1f} s"
    yield Figure(work, f"{ours:.0f} s", baseline, f"{ours / base:.1f} ×", "≤ 12 ×", ours <= 12 * base)
    yield Figure("Its peak memory", f"{peak:.0f} MB", "", "", "< 1,000 MB", peak < 1000)
