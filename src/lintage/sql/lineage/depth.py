"""Refusing deep nesting before it is parsed: the compiled parser would overflow the C stack."""

from collections.abc import Sequence

from sqlglot.tokens import Token, TokenType

_MAX_DEPTH = 120
_OPENERS = {TokenType.L_PAREN, TokenType.L_BRACKET, TokenType.L_BRACE, TokenType.CASE}
_CLOSERS = {TokenType.R_PAREN, TokenType.R_BRACKET, TokenType.R_BRACE, TokenType.END}
_PREFIXES = {TokenType.NOT, TokenType.DASH, TokenType.PLUS, TokenType.TILDE}


def is_too_deep(tokens: Sequence[Token]) -> bool:
    depth = prefixes = 0
    for token in tokens:
        kind = token.token_type
        prefixes = prefixes + 1 if kind in _PREFIXES else 0
        if kind in _OPENERS:
            depth += 1
        elif kind in _CLOSERS and depth:
            depth -= 1
        if depth + prefixes > _MAX_DEPTH:
            return True
    return False
