"""How much a finding matters."""

from enum import StrEnum
from functools import cached_property


# It has no docstring, because one would be copied into the settings' JSON Schema.
class Severity(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"
    CRITICAL = "critical"

    @cached_property
    def rank(self) -> int:
        """1 for low, up to 4 for critical."""
        return list(Severity).index(self) + 1

    @classmethod
    def _missing_(cls, value: object) -> "Severity | None":
        """Also accept a rank, or a name in any letter case."""
        spelling = str(value).lower()
        for severity in cls:
            if spelling in (severity.value, str(severity.rank)):
                return severity
        return None
