"""What any part of the package may tell a user. A bad schedule has its own error, in `schedule.errors`."""


class UsageError(ValueError):
    """What was asked cannot be done, and the message says what to do instead. The command exits 2."""


class WallClockWarning(UserWarning):
    """The DAG works, but probably not as its author expects."""
