"""Names and strings in standard SQL, for look-ups that should not wait for sqlglot to load."""


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def identifier(*parts: str, quote: str = '"') -> str:
    return ".".join(quote + part.replace(quote, quote * 2) + quote for part in parts)
