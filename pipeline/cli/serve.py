"""`serve` and `demo`."""

import os
import runpy
import signal
import socket
import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from pipeline import ROOT
from pipeline.cli.common import open_store, warn
from pipeline.model.errors import PulseError

LOCAL = "127.0.0.1"
Port = Annotated[int, typer.Option(min=1, max=65535, metavar="N", help="The port to listen on.")]


def _require_free(host: str, port: int, flags: str) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except (OSError, TypeError) as error:
        number = getattr(error, "errno", None) or 0
        why = os.strerror(number) if number > 0 else "no such address"
        raise PulseError(f"cannot listen on {host} port {port}: {why}. Choose another with {flags}.") from None


def _run_dashboard(host: str, port: int) -> None:
    sys.argv = ["streamlit", "run", str(ROOT / "app.py"), f"--server.address={host}", f"--server.port={port}"]
    runpy.run_module("streamlit", run_name="__main__")


def serve(
    port: Port = 8501, host: Annotated[str, typer.Option(metavar="H", help="The address to listen on.")] = LOCAL
) -> None:
    """Run the dashboard with its weekly scheduler."""
    _require_free(host, port, "--port or --host")
    open_store()[1].create()  # a bad setting or folder is told before Streamlit says that it is ready
    _run_dashboard(host, port)


def demo(port: Port = 8501) -> None:
    """Run the dashboard on fictional outlets, with no network."""
    _require_free(LOCAL, port, "--port")
    from pipeline.demo import build

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # an exit, unlike the signal, removes the folder
    with tempfile.TemporaryDirectory(prefix="ia-blackout-pulse-demo-") as folder:
        warn("Inventing fictional outlets and their history. The real store is not touched.")
        build(Path(folder))
        for name in [name for name in os.environ if name.upper().startswith("PULSE_")]:
            del os.environ[name]  # a real public address must not end up in a fictional citation
        os.environ.update(PULSE_DATA_DIR=folder, PULSE_SCHEDULER="false")
        _run_dashboard(LOCAL, port)
