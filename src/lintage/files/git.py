"""Asking git what has changed, in a fixed number of processes."""

import os
import subprocess
from collections.abc import Collection
from io import BytesIO

from lintage.errors import LintageError
from lintage.files import short_path

_SUBMODULE = b"160000"


class WorkingTree:
    """The repository that holds `file`, against the merge base of `ref` and HEAD.

    Paths are absolute. `changed` has staged, unstaged, untracked and deleted files, each with the
    id of its earlier content, if it had any. `changed_folders` are repositories inside this one.
    """

    def __init__(self, file: str, ref: str) -> None:
        self.top, name = os.path.split(os.path.abspath(file))
        found = self._run("rev-parse", "--is-shallow-repository", "--show-toplevel")
        if found.returncode:
            raise LintageError(
                f"--changed-since needs a git repository at {short_path(self.top)}. {_said(found)}"
            )
        if self._run("check-ignore", "--quiet", f"./{name}").returncode == 0:
            raise LintageError(f"git ignores {short_path(file)}, so it cannot say what changed.")
        shallow, _, top = os.fsdecode(found.stdout).removesuffix("\n").partition("\n")
        self.top = os.path.realpath(top)
        self.changed: dict[str, bytes | None] = {}
        self.changed_folders: list[str] = []
        self._compare(self._merge_base(ref, shallow == "true"))

    def texts_before(self, paths: Collection[str]) -> dict[str, str]:
        """A file that is new had no text."""
        blobs = {path: blob for path in paths if (blob := self.changed[path])}
        texts = dict.fromkeys(paths, "")
        if blobs:
            asked = b"".join(blob + b"\n" for blob in blobs.values())
            answer = BytesIO(self._output("cat-file", "--batch", given=asked))
            for path in blobs:
                size = answer.readline().split()[-1]
                if not size.isdigit():
                    raise LintageError(f"git has no earlier {short_path(path)}. Fetch it again.")
                texts[path] = answer.read(int(size) + 1)[:-1].decode("utf-8-sig", "replace")
        return texts

    def _merge_base(self, ref: str, shallow: bool) -> str:
        deepen = "Run `git fetch --unshallow`, or in GitHub Actions check out with fetch-depth: 0."
        # No name of a commit starts with a dash, and git would take it for an option.
        plain = ref and not ref.startswith(("-", "^")) and "\0" not in ref
        found = plain and self._run("rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}")
        if not found or found.returncode:
            advice = f"This is a shallow clone. {deepen}" if shallow else "Check it, or fetch it."
            raise LintageError(f"--changed-since: git knows no branch or commit '{ref}'. {advice}")
        base = self._run("merge-base", found.stdout.decode().strip(), "HEAD")
        if base.returncode:
            cause = f" in this shallow clone. {deepen}" if shallow else f". {_said(base)}"
            raise LintageError(f"'{ref}' and HEAD have no commit in common{cause}".strip())
        return base.stdout.decode().strip()

    def _compare(self, base: str) -> None:
        for name in self._output("ls-files", "-z", "--others", "--exclude-standard").split(b"\0"):
            if name.endswith(b"/"):
                self.changed_folders.append(self._path(name))
            elif name:
                self.changed[self._path(name)] = None
        # Without the refresh, a file that was only touched would be listed.
        diff = ("-c", "diff.autoRefreshIndex=true", "diff", "--raw", "-z", "--no-abbrev")
        fields = self._output(*diff, "--no-renames", base, "--").split(b"\0")
        for facts, name in zip(fields[:-1:2], fields[1::2], strict=True):
            old_mode, new_mode, blob, *_ = facts.removeprefix(b":").split()
            if _SUBMODULE in (old_mode, new_mode):
                self.changed_folders.append(self._path(name))
            else:
                self.changed[self._path(name)] = blob if blob.strip(b"0") else None

    def _path(self, name: bytes) -> str:
        return os.path.normpath(os.path.join(self.top, os.fsdecode(name)))

    def _output(self, *arguments: str, given: bytes = b"") -> bytes:
        done = self._run(*arguments, given=given)
        if done.returncode:
            raise LintageError(f"--changed-since could not compare the files. {_said(done)}")
        return done.stdout

    def _run(self, *arguments: str, given: bytes = b"") -> "subprocess.CompletedProcess[bytes]":
        environment = os.environ | {"GIT_OPTIONAL_LOCKS": "0"}
        # Git sets this for a hook, and it alone would make the project's folder the top.
        if "GIT_WORK_TREE" not in environment:
            environment.pop("GIT_DIR", None)
        try:
            return subprocess.run(
                ["git", *arguments], cwd=self.top, env=environment, input=given, capture_output=True
            )
        except OSError as error:
            raise LintageError(
                f"--changed-since needs `git` on PATH, and it cannot be run: {error.strerror}."
            ) from error


def _said(done: "subprocess.CompletedProcess[bytes]") -> str:
    words = done.stderr.decode(errors="replace").strip()
    return words and f"git says: {words}"
