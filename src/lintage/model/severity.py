"""How much a finding matters."""

from enum import StrEnum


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
        return next((each for each in cls if spelling in (each.value, str(each.rank))), None)


_RANKS = {severity: rank for rank, severity in enumerate(Severity, start=1)}
