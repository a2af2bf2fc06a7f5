"""How much a finding matters."""

from enum import StrEnum


# It has no docstring, because one would be copied into the settings' JSON Schema.
class Severity(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"
    CRITICAL = "critical"

    @property
    def rank(self) -> int:
        """1 for low, up to 4 for critical."""
        return _RANKS[self]

    @classmethod
    def _missing_(cls, value: object) -> "Severity | None":
        """Also accept a rank, or a name in any letter case."""
        spelling = str(value).lower()
        for severity in cls:
            if spelling in (severity.value, str(severity.rank)):
                return severity
        return None


_RANKS = {severity: rank for rank, severity in enumerate(Severity, start=1)}
