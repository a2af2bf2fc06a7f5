"""Joining entries into the JSON of a manifest, without decoding any of them."""

from typing import Any

import msgspec

from lintage.platforms.dbt.parsing.linking import Unlinked
from lintage.platforms.dbt.parsing.records import members

_SECTIONS = {
    **dict.fromkeys(("model", "seed", "snapshot", "test", "analysis", "operation"), "nodes"),
    **{kind: f"{kind}s" for kind in ("source", "exposure", "metric", "group", "function")},
    **{kind: f"{kind}s" for kind in ("unit_test", "semantic_model", "macro", "doc")},
    "saved_query": "saved_queries",
}


def manifest_json(
    entries: list[tuple[str, list[bytes]]], disabled: list[Unlinked], rest: dict[str, Any]
) -> bytes:
    """Each entry is an id and its members. They are copied once, as they run to many megabytes."""
    sections: dict[str, list[bytes]] = {name: [] for name in _SECTIONS.values()}
    for unique_id, parts in entries:
        pieces = sections[_SECTIONS[unique_id.partition(".")[0]]]
        pieces += (b"," if pieces else b"", msgspec.json.encode(unique_id), b":{", parts[0])
        for part in parts[1:]:
            if part:
                pieces += (b",", part)
        pieces.append(b"}")

    whole = [b"{", members(rest), b',"disabled":', _disabled_json(disabled)]
    for name, pieces in sections.items():
        whole += (b',"%b":{' % name.encode(), *pieces, b"}")
    return b"".join([*whole, b"}"])


def _disabled_json(disabled: list[Unlinked]) -> bytes:
    by_id: dict[str, list[msgspec.Raw]] = {}
    for item in disabled:
        calls = members({"depends_on": {"macros": item.entry.macros}})
        entry = b"{%b}" % b",".join([item.entry.members, *item.more, calls])
        by_id.setdefault(item.entry.unique_id, []).append(msgspec.Raw(entry))
    return msgspec.json.encode(by_id)
