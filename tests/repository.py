"""A git repository in the working directory."""

import subprocess
from pathlib import Path

from tests.support import write


def git(*arguments, cwd="."):
    who = ["-c", "user.name=Ana", "-c", "user.email=ana@example.com", "-c", "commit.gpgsign=false"]
    done = subprocess.run(["git", *who, *arguments], cwd=cwd, check=True, capture_output=True)
    return done.stdout.decode().strip()


def commit():
    git("add", "-A")
    git("commit", "-m", "Change")


def start():
    git("init", "-b", "main")
    commit()
    git("checkout", "-b", "work")


def edit(name, old, new):
    text = Path(name).read_text()
    assert old in text
    write(".", {name: text.replace(old, new)})
