"""The statuses of include/pliant.h, as exceptions. Each has the command's `exit_code`."""

from pliant_post.errors import BadInput, Failure

__all__ = ["BadInput", "Error", "SolveFailed", "Stopped", "SystemFault", "error_of"]

Error = Failure


class SystemFault(Error):
    """Such as a full disk. Only the ranks that met it know of it."""

    exit_code = 1


class SolveFailed(Error):
    """A step could not be taken. The state is the last good one."""

    exit_code = 3


class Stopped(Error):
    """The run's time was up before its end. Any folder of it has a checkpoint."""

    exit_code = 75


def error_of(status: int, message: str) -> Error:
    kinds = (SystemFault, BadInput, SolveFailed, Stopped)
    return next(kind for kind in kinds if kind.exit_code == status)(message)
