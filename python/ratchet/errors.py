class RatchetError(Exception):
    """The run could not be carried out. The message says why."""


class InputError(RatchetError, ValueError):
    """Bad arguments or data."""


class Paused(RatchetError):
    """The run needs attention, such as a valid key. The same call goes on with it."""
