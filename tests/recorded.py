"""Recorded files are their publishers' and not in this repository. Tests that need them skip without them."""

import os
from pathlib import Path

from pipeline import ROOT

DATA = Path(os.environ.get("RECORDED_DATA") or ROOT.parent / "shared" / "data")
