"""The exception classes, one for each of the library's error codes."""

from collections.abc import Iterable, Sequence
from typing import ClassVar


class Error(ValueError):
    """Invalid input or a failed operation.

    Attributes
    ----------
    code : the kind of error, such as "invalid_video". Each subclass has its own.
    parameter : the keyword argument that causes or resolves the error, or None.
    errors : if several errors are reported together, each of them.
    """

    code: ClassVar[str] = "error"

    def __init__(
        self, message: str = "", parameter: str | None = None, errors: Iterable["Error"] = ()
    ) -> None:
        super().__init__(message)
        self.parameter = parameter or None
        self.errors = tuple(errors)


class InvalidArgumentError(Error):
    """An argument has an invalid value."""

    code = "invalid_argument"


class InvalidRecipeError(Error):
    """A recipe has an unknown key or an invalid value."""

    code = "invalid_recipe"


class InvalidVideoError(Error):
    """A video cannot be opened or decoded, is truncated, or is too short."""

    code = "invalid_video"


class InvalidDatasetError(Error):
    """Labels, annotations or a manifest are invalid, or have too few classes or groups."""

    code = "invalid_dataset"


class InvalidModelError(Error):
    """A model file is damaged or has a newer format."""

    code = "invalid_model"


class _OSError(OSError, Error):
    """OSError must be the first base, since its `__new__` allocates the instance."""

    __init__ = Error.__init__


class InputOutputError(_OSError):
    """A file system or network operation failed."""

    code = "io"


class OutputConflictError(_OSError):
    """An output would replace an input or a user's file."""

    code = "output_conflict"


class DataLeakageError(Error):
    """Training and test data overlap."""

    code = "data_leakage"


class LimitExceededError(Error):
    """An input exceeds a documented limit."""

    code = "limit_exceeded"


def format_list(heading: str, items: Iterable[object]) -> str:
    return "\n  ".join([f"{heading}:", *map(str, items)])


def check_batch_errors(heading: str, errors: Sequence[Error], skip_bad_applies: bool) -> None:
    """Raises one InvalidVideoError that lists `errors`, unless there are none."""
    if not errors:
        return
    if skip_bad_applies:
        heading += " (see skip_bad=True)"
    distinct_errors = {str(error): error for error in errors}.values()
    raise InvalidVideoError(
        format_list(heading, distinct_errors),
        "skip_bad" if skip_bad_applies else None,
        distinct_errors,
    )
