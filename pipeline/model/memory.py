"""Giving memory back."""

import pyarrow as pa


def release_memory() -> None:
    """The allocator would keep what has been freed, so that peaks would add up and a server would stay at its own."""
    pa.default_memory_pool().release_unused()
