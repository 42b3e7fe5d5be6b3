"""Errors whose message is one line, fit to show to a person as it is."""


class PulseError(Exception):
    """The work could not be done."""

    exit_status = 1

    @property
    def public(self) -> str:
        """The message as visitors may see it."""
        return str(self)


class InputError(PulseError):
    """A call, setting or input is wrong, and whoever gave it can mend it."""

    exit_status = 2


class StoreError(PulseError):
    """The data folder cannot be read or written."""

    @property
    def public(self) -> str:
        return "the data folder could not be read or written"  # the whole message gives the server's paths


class SourceError(PulseError):
    """An outside source gave no usable answer."""
