"""Recorded files are their publishers' and not in this repository. Tests that need them skip without them."""

import os
from pathlib import Path

import pytest

from pipeline import ROOT

DATA = Path(os.environ.get("RECORDED_DATA") or ROOT.parent / "shared" / "data")


def recorded(name):
    path = DATA / name
    if not path.exists():
        pytest.skip(f"the recorded {name} is absent")
    return path
