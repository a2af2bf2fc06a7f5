"""Colour, and text that is safe to send to a terminal."""

from msgspec import Struct

# Names and messages come from users, and must not move the cursor or forge a line.
_CONTROLS = {code: repr(chr(code))[1:-1] for code in (*range(0x20), *range(0x7F, 0xA0))}
_STATUS_COLOURS = {"OK": "1;32", "WARN": "1;33", "ERR": "1;31", "ERROR": "1;31"}


def one_line(text: str) -> str:
    return text if text.isprintable() else text.translate(_CONTROLS)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


class Style(Struct, frozen=True):
    colour: bool = False

    def bold(self, text: str) -> str:
        return self._paint("1", text)

    def dim(self, text: str) -> str:
        return self._paint("2", text)

    def status(self, word: str, text: str | None = None) -> str:
        return self._paint(_STATUS_COLOURS[word], text or f"{word:<4}")

    def _paint(self, code: str, text: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if self.colour else text
