"""Sources, then a log of what was seen, then derived tables, then routes. Nothing here imports Streamlit."""

from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUNDLED = ROOT / "data"
