"""Splitting a template that has no statements, so that little or none of it is compiled."""

import re
from typing import NamedTuple

_OPENING = re.compile(r"\{[{#%]")
_TOKEN = re.compile(r"""(?s)'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[][(){}'"]""")
_NAME = r"""\s*(?:'([\w .-]+)'|"([\w .-]+)")\s*"""
_LITERAL = re.compile(rf"\s*(ref|source)\s*\({_NAME}(?:,{_NAME})?\)\s*")
_CONFIG = re.compile(r"\s*config\s*\(")
_MOST_TO_COMPILE = 8


class Call(NamedTuple):
    """Code for Jinja. With a `function`, it does no more than call that with these names."""

    code: str
    function: str | None = None
    arguments: tuple[str, ...] = ()


def split(code: str) -> list[str | Call]:
    text = code.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n")
    parts: list[str | Call] = []
    at, trim = 0, False
    while True:
        opening = _OPENING.search(text, at)
        before = text[at : opening.start() if opening else None]
        before = before.lstrip() if trim else before
        if not opening:
            break
        end, groups = _closing(text, opening)
        inside = text[opening.end() : end]
        if end < 0 or inside.startswith("+") or inside == "-":
            return [Call(code)]
        parts.append(before.rstrip() if inside.startswith("-") else before)
        at, trim = end + 2, inside.endswith("-")
        inside = inside.removeprefix("-").removesuffix("-")
        only_config = groups == 1 and _CONFIG.match(inside) and inside.rstrip().endswith(")")
        if opening[0] == "{{" and not only_config:
            parts.append(_call(inside))
    # Each piece that is compiled has a price of its own.
    compiled = {it.code for it in parts if isinstance(it, Call) and not it.function}
    return [Call(code)] if len(compiled) > _MOST_TO_COMPILE else [*parts, before]


def _call(inside: str) -> Call:
    code = f"{{{{ {inside.strip()} }}}}"
    if literal := _LITERAL.fullmatch(inside):
        function, *names = filter(None, literal.groups())
        return Call(code, function, tuple(names))
    return Call(code)


def _closing(text: str, opening: re.Match[str]) -> tuple[int, int]:
    """Where a tag ends, and its count of outermost brackets. At -1, it is left to Jinja."""
    if opening[0] != "{{":
        return text.find("#}", opening.end()) if opening[0] == "{#" else -1, 0
    depth = groups = 0
    for token in _TOKEN.finditer(text, opening.end()):
        if token[0] in ("(", "[", "{"):
            depth, groups = depth + 1, groups + (not depth)
        elif token[0] in (")", "]", "}") and depth:
            depth -= 1
        elif len(token[0]) == 1:
            return token.start() if text.startswith("}}", token.start()) else -1, groups
    return -1, 0
