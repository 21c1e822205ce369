"""Expected faults. Each has a `reason` for programs, a message for people, and an exit code."""


class HardwonError(Exception):
    exit_code = 1

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason
        self.message = message


class BadInput(HardwonError):
    """Bad arguments or configuration."""


class Corrupt(HardwonError):
    """Data that cannot be trusted."""

    exit_code = 2


class Locked(HardwonError):
    """Another process held a lock for too long."""

    exit_code = 3
