"""The one exception that Lintage raises on purpose, and help with wording it."""

from collections.abc import Iterable


class LintageError(Exception):
    """The run cannot go on. The message names the cause; the command prints it and exits 2."""


class BadSetting(LintageError):
    """A fault in the settings. `key` leads to the value at fault, as ("layers", 0, "name") does."""

    def __init__(self, message: str, key: tuple[str | int, ...] = ()) -> None:
        super().__init__(message)
        self.key = key


class NamesNothing(LintageError):
    """A selector is sound, but nothing matches it."""


def missing_extra(purpose: str, extra: str) -> LintageError:
    return LintageError(f"{purpose} needs Lintage's '{extra}' extra. Install lintage[{extra}].")


def describe_unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """Word a wrong name, with the nearest right one or, failing that, the choices."""
    from difflib import get_close_matches

    choices = sorted(known)
    # A URL that was given in the wrong place may hold a secret.
    scheme, mark, _ = name.partition("://")
    problem = f"unknown {kind} '{scheme}{mark and '://...'}'."
    close = [choice for choice in choices if choice.endswith(f".{name}")]
    if close := close or get_close_matches(name.lower(), choices, n=1):
        return f"{problem} Did you mean '{close[0]}'?"
    if 0 < len(choices) <= 24:
        return f"{problem} Choose from: {', '.join(choices)}."
    return problem
