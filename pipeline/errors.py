"""Errors whose message is one line, fit to show to a person as it is."""


class PulseError(Exception):
    """The work could not be done."""

    exit_status = 1


class InputError(PulseError):
    """A call, setting or input is wrong, and whoever gave it can mend it."""

    exit_status = 2


class StoreError(PulseError):
    """The data folder cannot be read or written."""


class SourceError(PulseError):
    """An outside source gave no usable answer."""
