"""Colour, and text that is safe to send to a terminal."""

import re

from msgspec import Struct

# Names and messages come from users, and must not move the cursor, forge a line, or hide or reorder
# text. This also covers every character that XML or UTF-8 cannot hold.
_UNSAFE = r"[\x00-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2060-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
_STATUS_COLOURS = {"OK": "1;32", "WARN": "1;33", "ERR": "1;31", "ERROR": "1;31"}


def one_line(text: str) -> str:
    """The text with its line breaks and other unsafe characters written as escapes."""
    if text.isprintable():
        return text
    return re.sub(_UNSAFE, lambda match: ascii(match[0])[1:-1], text)


def defuse_for_ci(text: str) -> str:
    """Escape whatever a CI runner would obey as a command in its log."""
    if "::" in text:
        # `::` starts a command at the beginning of a line, even after spaces.
        text = re.sub(r"(?m)^([^\S\n]*)::", r"\1\\::", text)
    if "##" in text:
        # `##[` and `##vso[` start one anywhere.
        text = re.sub(r"(##(?:vso)?)\[", r"\1\\[", text)
    return text


def defuse_json_for_ci(data: bytes) -> bytes:
    """Escape JSON so that a CI runner finds no command in it. Its values stay the same."""
    if b"#" not in data:
        return data
    return data.replace(b"##[", rb"##\u005b").replace(b"##vso[", rb"##vso\u005b")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def and_more(listed: str, unlisted: int) -> str:
    """Such as "orders and 3 more", or just "orders" if nothing was left out."""
    return f"{listed} and {unlisted:,} more" if unlisted > 0 else listed


class Style(Struct, frozen=True):
    """Adds a terminal's colour codes to text, if `colour` is on."""

    colour: bool = False

    def bold(self, text: str) -> str:
        return self._paint("1", text)

    def dim(self, text: str) -> str:
        return self._paint("2", text)

    def status(self, word: str, text: str | None = None) -> str:
        """`text`, or else the status word itself, in that status's colour."""
        return self._paint(_STATUS_COLOURS[word], text or f"{word:<4}")

    def _paint(self, code: str, text: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if self.colour else text
