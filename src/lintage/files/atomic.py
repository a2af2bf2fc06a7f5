"""Replacing a file, so that a crash or a full disk leaves the old one whole."""

import os
import shutil
import uuid
from contextlib import suppress

from lintage.errors import LintageError


def replace_file(path: str, data: bytes, *, durable: bool = True) -> None:
    """Unless `durable`, it does not wait for the disk, and a power cut may damage the file."""
    target = os.path.realpath(path)
    folder, name = os.path.split(target)
    draft = os.path.join(folder, f".{name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        with open(draft, "xb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if os.path.exists(target):
            shutil.copymode(target, draft)
        os.replace(draft, target)
    except OSError as error:
        raise LintageError(f"{path}: cannot be written: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            os.remove(draft)


def state_folder(beside: str) -> str:
    """Make the .lintage folder in `beside`, and keep it out of version control."""
    folder = os.path.join(beside, ".lintage")
    try:
        os.makedirs(folder, exist_ok=True)
    except OSError as error:
        raise LintageError(f"{folder}: cannot be made: {error.strerror}.") from error
    gitignore = os.path.join(folder, ".gitignore")
    if not os.path.exists(gitignore):
        replace_file(gitignore, b"*\n")
    return folder
