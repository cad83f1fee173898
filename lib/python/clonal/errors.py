"""One exception for each of the library's error statuses. Each carries the library's message."""


class Error(Exception):
    """Any failure in libclonal."""


class ArgumentError(Error, ValueError):
    """An argument is out of range, not finite, or an unknown name."""


class SettingError(Error, ValueError):
    """An unknown setting, or a value that it cannot take."""


class InputError(Error, ValueError):
    """The data are malformed, ambiguous or unfit for the job."""


class LimitError(Error, ValueError):
    """The data pass a stated limit."""


class FileError(Error, OSError):
    """A file or folder could not be read or written."""


class OutOfMemoryError(Error, MemoryError):
    """An allocation failed."""


class ThreadError(Error, RuntimeError):
    """A thread could not be started."""


class StateError(Error, RuntimeError):
    """The call makes no sense at this point, as after `close`."""


BY_STATUS: dict[int, type[Error]] = {
    -1: ArgumentError,
    -2: SettingError,
    -3: InputError,
    -4: LimitError,
    -5: FileError,
    -6: OutOfMemoryError,
    -7: ThreadError,
    -8: StateError,
}
