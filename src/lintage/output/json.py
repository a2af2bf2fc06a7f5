"""Indented JSON, whole or a batch at a time."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import msgspec

_BATCH = 32


def json_pieces(
    key: str, items: Iterable[tuple[str, Any]], rest: dict[str, Any]
) -> Iterator[bytes]:
    """`{key: dict(items), **rest}`, a batch at a time, since small buffers are reused."""
    opening, closing = f'{{\n  "{key}": {{'.encode(), b"\n  }\n}"
    waiting, started = iter(items), False
    while batch := dict(islice(waiting, _BATCH)):
        yield (b"," if started else opening) + to_json({key: batch})[len(opening) : -len(closing)]
        started = True
    yield b"\n  }," + to_json(rest)[1:] if started else to_json({key: {}, **rest})


def to_json(document: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(document, enc_hook=str), indent=2)
