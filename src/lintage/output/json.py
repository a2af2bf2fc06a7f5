"""Indented JSON, whole or a batch at a time."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import msgspec

_BATCH_SIZE = 32


def json_pieces(
    key: str, items: Iterable[tuple[str, Any]], rest: dict[str, Any]
) -> Iterator[bytes]:
    """The JSON of `{key: dict(items), **rest}`, in pieces.

    Encoding a batch of items at a time is quicker, since small buffers are reused.
    """
    # Each batch is encoded as a whole document, and then these are cut from its two ends.
    opening = f'{{\n  "{key}": {{'.encode()
    closing = b"\n  }\n}"
    remaining = iter(items)
    started = False
    while batch := dict(islice(remaining, _BATCH_SIZE)):
        entries = to_json({key: batch})[len(opening) : -len(closing)]
        yield (b"," if started else opening) + entries
        started = True
    if started:
        yield b"\n  }," + to_json(rest).removeprefix(b"{")
    else:
        yield to_json({key: {}, **rest})


def to_json(document: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(document, enc_hook=str), indent=2)
