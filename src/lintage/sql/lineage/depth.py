"""Refusing deep nesting before it is parsed: the compiled parser would overflow the C stack."""

from collections.abc import Sequence
from itertools import pairwise

from sqlglot.tokenizer_core import Token, TokenType

_MAX_DEPTH = 120
# A join with no condition may be the start of a nested one, so each doubles the time to parse.
_MAX_BARE_JOINS = 12
_OPENERS = {TokenType.L_PAREN, TokenType.L_BRACKET, TokenType.L_BRACE, TokenType.CASE}
_CLOSERS = {TokenType.R_PAREN, TokenType.R_BRACKET, TokenType.R_BRACE, TokenType.END}
_PREFIXES = {TokenType.NOT, TokenType.DASH, TokenType.PLUS, TokenType.TILDE}
_NESTED_TYPES = {TokenType.ARRAY, TokenType.STRUCT, TokenType.MAP, TokenType.LIST}
_CONDITIONS = {TokenType.ON, TokenType.USING}


def is_too_deep(tokens: Sequence[Token]) -> bool:
    kinds = [it.token_type for it in tokens]
    return _nests_deeply(kinds) or _has_many_bare_joins(kinds)


def _nests_deeply(kinds: Sequence[TokenType]) -> bool:
    depth = prefixes = types = 0
    for before, kind in pairwise(kinds):
        prefixes = prefixes + 1 if kind in _PREFIXES else 0
        if kind in _OPENERS:
            depth += 1
        elif kind in _CLOSERS and depth:
            depth -= 1
        elif kind == TokenType.LT and before in _NESTED_TYPES:
            types += 1
        elif kind == TokenType.GT and types:
            types -= 1
        if depth + prefixes + types > _MAX_DEPTH:
            return True
    return False


def _has_many_bare_joins(kinds: Sequence[TokenType]) -> bool:
    bare = 0
    for before, kind, after in zip(kinds, kinds[1:], kinds[2:], strict=False):
        if kind == TokenType.JOIN and before != TokenType.CROSS and after != TokenType.UNNEST:
            bare += 1
        elif kind in _CONDITIONS and bare:
            bare -= 1
        elif kind == TokenType.SELECT:
            bare = 0
        if bare > _MAX_BARE_JOINS:
            return True
    return False
