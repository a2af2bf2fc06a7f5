"""Connection URLs, which may hold a password."""

import re
from typing import TYPE_CHECKING, Any

from lintage.errors import LintageError, missing_extra

if TYPE_CHECKING:
    import psycopg

# The user's part runs to the last @, since people leave @, / and # in passwords unescaped.
_USER = r"(?s)^(?P<scheme>[\w+.-]+://)(?P<name>[^:@/]*):(?P<password>.*)@"
# Captures the value of a query parameter whose name suggests a secret.
_SECRET_PARAMETER = r"(?i)[?&][\w.-]*(?:pass|pwd|token|secret|key)[\w.-]*=([^&]*)"
_SHORT_SECRET_LENGTH = 3


def is_url(text: str) -> bool:
    return re.match(r"[A-Za-z][\w+.-]+://", text) is not None


def without_secrets(url: str) -> str:
    """The URL as it may be printed: no password, and no query."""
    url = re.sub(_SECRET_PARAMETER, "?", url)
    return re.sub(_USER, r"\g<scheme>\g<name>@", url).partition("?")[0]


def secrets_in(url: str) -> set[str]:
    """The passwords and tokens in a URL, both as written and with their %-escapes decoded."""
    from urllib.parse import unquote

    secrets = set(re.findall(_SECRET_PARAMETER, url))
    if user := re.match(_USER, url):
        # A driver that splits the URL elsewhere quotes pieces of the password as a host or port.
        secrets |= {user["password"], *re.split(r"[@/#?:,]", user["password"])}
    secrets.discard("")
    return secrets | {unquote(secret) for secret in secrets}


def scrub(message: str, secrets: set[str]) -> str:
    """The message with *** in place of each secret."""
    for secret in sorted(secrets, key=len, reverse=True):
        pattern = re.escape(secret)
        if len(secret) <= _SHORT_SECRET_LENGTH:
            # A short secret is masked only as a whole word, or no message would be left to read.
            pattern = rf"(?<!\w){pattern}(?!\w)"
        message = re.sub(pattern, "***", message)
    return message


def postgres_connection(url: str) -> "psycopg.Connection[Any]":
    """Connect to PostgreSQL. The URL's scheme may name a driver, as SQLAlchemy's URLs do."""
    scheme, _, rest = url.partition("://")
    if scheme.lower().partition("+")[0] not in ("postgres", "postgresql"):
        # The rest of the URL may hold a password.
        raise LintageError(f"expected a postgresql:// or sqlite:// URL, not {scheme}://.")
    try:
        import psycopg
    except ImportError:
        raise missing_extra("PostgreSQL", "postgres") from None
    return psycopg.connect(f"postgresql://{rest}", connect_timeout=15)
