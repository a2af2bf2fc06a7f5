"""Reading files, with errors that name the file and the cause."""

import mmap
import os
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader

from lintage.errors import LintageError

MB = 1024 * 1024
MAX_ARTIFACT_BYTES = 2048 * MB
MAX_TEXT_BYTES = 32 * MB


def read_bytes(path: str, limit: int = MAX_ARTIFACT_BYTES) -> bytes:
    with _opened(path, limit) as file:
        return file.read()


def map_bytes(path: str) -> bytes | mmap.mmap:
    """Like `read_bytes`, without the copy.

    Only for a short-lived process: it is killed if it reads a mapped file that has been shortened.
    """
    with _opened(path, MAX_ARTIFACT_BYTES) as file:
        if not os.fstat(file.fileno()).st_size:
            return file.read()
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


@contextmanager
def _opened(path: str, limit: int) -> Iterator[BufferedReader]:
    try:
        with open(path, "rb") as file:
            if os.fstat(file.fileno()).st_size > limit:
                raise LintageError(f"{path}: larger than the limit of {limit // MB} MB.")
            yield file
    except OSError as error:
        raise LintageError(f"{path}: cannot be read: {error.strerror}.") from error


def first_bytes(path: str) -> bytes:
    """Enough of a regular file to tell its kind. A pipe is left unread."""
    if not os.path.isfile(path):
        return b""
    with _opened(path, MAX_ARTIFACT_BYTES) as file:
        return file.read(256)


def read_text(path: str, limit: int = MAX_TEXT_BYTES) -> str:
    try:
        return read_bytes(path, limit).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise LintageError(f"{path}: line {line} is not UTF-8. Save the file as UTF-8.") from error


def folders_upward(start: str) -> Iterator[str]:
    """`start`, then each folder above it."""
    folder, previous = os.path.abspath(start), None
    while folder != previous:
        yield folder
        folder, previous = os.path.dirname(folder), folder


def short_path(path: str) -> str:
    """The path as a person in the working directory would type it."""
    return path.removeprefix(os.getcwd() + os.sep)
