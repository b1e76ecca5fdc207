"""File errors, raised as Python's built-in exceptions."""

import errno
import os
from collections.abc import Iterable
from pathlib import Path

from kinema import _core
from kinema._recipes import StrPath


def require_files(paths: Iterable[StrPath]) -> None:
    """Raises FileNotFoundError, naming all that are missing, or PermissionError."""
    missing = []
    for path in dict.fromkeys(os.fspath(path) for path in paths):
        if not os.path.exists(path):  # noqa: PTH110 - Path("") would be the working directory.
            missing.append(path)
        elif not os.access(path, os.R_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)
    if missing:
        redacted_paths = [_core.redact_secrets(path) for path in missing]
        others = (
            f" (also missing: {', '.join(map(repr, redacted_paths[1:]))})"
            if redacted_paths[1:]
            else ""
        )
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT) + others, redacted_paths[0])


def check_output(path: StrPath, inputs: list[Path], is_model: bool = False) -> None:
    """Raises OSError if `path` cannot be written, or would replace an input or a user's file."""
    directory = Path(path).parent
    if not directory.exists():
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), os.fspath(directory))
    _core.check_output(path, inputs, is_model)


def load_model(path: StrPath) -> _core.Model:
    require_files([path])
    return _core.Model.load(path)
