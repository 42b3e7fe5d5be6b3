"""Turns a Vega-Lite chart on standard input into an image on standard output.

It runs as a process of its own, since vl-convert holds the GIL for as long as it draws, and keeps its memory after.
"""

import os
import sys

import vl_convert

if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)  # pages come first
    spec = sys.stdin.buffer.read().decode()
    # A chart's data is inside it, so no address is allowed.
    if sys.argv[1] == "png":
        image = vl_convert.vegalite_to_png(spec, scale=2, allowed_base_urls=[])
    else:
        image = vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]).encode()
    sys.stdout.buffer.write(image)
