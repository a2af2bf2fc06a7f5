"""Asking git what has changed, in a fixed number of processes."""

import os
import subprocess
from collections.abc import Collection
from io import BytesIO

from lintage.errors import LintageError
from lintage.files import short_path

_SUBMODULE_MODE = b"160000"
_HOW_TO_DEEPEN = "Run `git fetch --unshallow`, or in GitHub Actions check out with fetch-depth: 0."


class WorkingTree:
    """What has changed in the repository that holds `file`, since the merge base of `ref` and HEAD.

    All paths are absolute.
    """

    def __init__(self, file: str, ref: str) -> None:
        # Git runs in `top`: at first the file's folder, then the top of the repository.
        self.top, name = os.path.split(os.path.abspath(file))
        repository = self._run("rev-parse", "--is-shallow-repository", "--show-toplevel")
        if repository.returncode:
            raise LintageError(
                f"--changed-since needs a git repository at {short_path(self.top)}. "
                f"{_quote_stderr(repository)}"
            )
        if self._run("check-ignore", "--quiet", f"./{name}").returncode == 0:
            raise LintageError(f"git ignores {short_path(file)}, so it cannot say what changed.")
        shallow, _, top = os.fsdecode(repository.stdout).removesuffix("\n").partition("\n")
        self.top = os.path.realpath(top)
        # Staged, unstaged, untracked and deleted files, each with the id of its earlier content,
        # if it had any.
        self.changed: dict[str, bytes | None] = {}
        # Changed repositories inside this one.
        self.changed_folders: list[str] = []
        base = self._merge_base(ref, is_shallow=shallow == "true")
        self._add_untracked()
        self._add_changed_since(base)

    def texts_before(self, paths: Collection[str]) -> dict[str, str]:
        """The text that each of these changed files had before. That of a new file is empty."""
        texts = dict.fromkeys(paths, "")
        blobs = {path: blob for path in paths if (blob := self.changed[path])}
        if not blobs:
            return texts
        request = b"".join(blob + b"\n" for blob in blobs.values())
        answer = BytesIO(self._output("cat-file", "--batch", stdin=request))
        # For each blob, git writes a line that ends with its size, its content, and a line break.
        for path in blobs:
            size = answer.readline().split()[-1]
            if not size.isdigit():
                raise LintageError(f"git has no earlier {short_path(path)}. Fetch it again.")
            texts[path] = answer.read(int(size)).decode("utf-8-sig", "replace")
            answer.read(1)
        return texts

    def _merge_base(self, ref: str, is_shallow: bool) -> str:
        commit = self._commit_id(ref)
        if commit is None:
            advice = "Check it, or fetch it."
            if is_shallow:
                advice = f"This is a shallow clone. {_HOW_TO_DEEPEN}"
            raise LintageError(f"--changed-since: git knows no branch or commit '{ref}'. {advice}")
        base = self._run("merge-base", commit, "HEAD")
        if base.returncode:
            problem = f"'{ref}' and HEAD have no commit in common"
            if is_shallow:
                raise LintageError(f"{problem} in this shallow clone. {_HOW_TO_DEEPEN}")
            raise LintageError(f"{problem}. {_quote_stderr(base)}".strip())
        return base.stdout.decode().strip()

    def _commit_id(self, ref: str) -> str | None:
        # No name of a commit starts with a dash, and git would take it for an option.
        if not ref or ref.startswith(("-", "^")) or "\0" in ref:
            return None
        process = self._run("rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}")
        return None if process.returncode else process.stdout.decode().strip()

    def _add_untracked(self) -> None:
        for name in self._output("ls-files", "-z", "--others", "--exclude-standard").split(b"\0"):
            if name.endswith(b"/"):
                self.changed_folders.append(self._path(name))
            elif name:
                self.changed[self._path(name)] = None

    def _add_changed_since(self, base: str) -> None:
        # Without the refresh, a file that was only touched would be listed.
        diff = ("-c", "diff.autoRefreshIndex=true", "diff", "--raw", "-z", "--no-abbrev")
        # Each file has two fields: ":OLD_MODE NEW_MODE OLD_BLOB NEW_BLOB STATUS", then its name.
        fields = self._output(*diff, "--no-renames", base, "--").split(b"\0")
        for change, name in zip(fields[:-1:2], fields[1::2], strict=True):
            old_mode, new_mode, old_blob, *_ = change.removeprefix(b":").split()
            if _SUBMODULE_MODE in (old_mode, new_mode):
                self.changed_folders.append(self._path(name))
            else:
                # A new file's old blob is all zeros.
                self.changed[self._path(name)] = old_blob if old_blob.strip(b"0") else None

    def _path(self, name: bytes) -> str:
        return os.path.normpath(os.path.join(self.top, os.fsdecode(name)))

    def _output(self, *arguments: str, stdin: bytes = b"") -> bytes:
        process = self._run(*arguments, stdin=stdin)
        if process.returncode:
            raise LintageError(
                f"--changed-since could not compare the files. {_quote_stderr(process)}"
            )
        return process.stdout

    def _run(self, *arguments: str, stdin: bytes = b"") -> "subprocess.CompletedProcess[bytes]":
        environment = os.environ | {"GIT_OPTIONAL_LOCKS": "0"}
        # Git sets this for a hook, and it alone would make the project's folder the top.
        if "GIT_WORK_TREE" not in environment:
            environment.pop("GIT_DIR", None)
        try:
            return subprocess.run(
                ["git", *arguments], cwd=self.top, env=environment, input=stdin, capture_output=True
            )
        except OSError as error:
            raise LintageError(
                f"--changed-since needs `git` on PATH, and it cannot be run: {error.strerror}."
            ) from error


def _quote_stderr(process: "subprocess.CompletedProcess[bytes]") -> str:
    message = process.stderr.decode(errors="replace").strip()
    return f"git says: {message}" if message else ""
