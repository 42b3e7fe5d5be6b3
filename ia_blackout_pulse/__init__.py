"""The launcher of the installed command."""

import sys
from pathlib import Path


def main() -> None:
    here = Path(__file__).resolve().parent
    # A wheel carries the application in _app. In a checkout it is the folder above.
    packaged = here / "_app"
    sys.path.insert(0, str(packaged if packaged.is_dir() else here.parent))

    try:
        from pipeline.cli import main as run

        run()
    except KeyboardInterrupt:
        sys.exit(130)
