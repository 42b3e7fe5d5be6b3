"""A store of fictional outlets. Only the log is invented: the real code judges and dates it."""

from pipeline.demo.runs import build

__all__ = ["build"]
