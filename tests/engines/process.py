"""A server in a process of its own."""

import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest


@contextmanager
def serving(command, folder, ready, env=None):
    """Runs the command, from when its output holds the text `ready`."""
    log = Path(folder, "server.log")
    with log.open("w") as output:
        server = subprocess.Popen(command, cwd=folder, env=env, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 180
        while ready not in (text := log.read_text(errors="replace")):
            if server.poll() is not None or time.monotonic() > deadline:
                pytest.fail(f"{command[0]} did not start:\n{text[-3000:]}")
            time.sleep(0.2)
        yield server
    finally:
        server.kill()
        server.wait()
