"""Layers: the ordered stages of a platform."""

from msgspec import Struct

STORED = ("table", "incremental")
PASSTHROUGH = "external_passthrough"
MATERIALIZATIONS = (*STORED, "view", "ephemeral", "materialized_view", PASSTHROUGH)


class Layer(Struct, frozen=True, kw_only=True):
    """Data flows from a lower `order` to a higher one. A business layer requires roles."""

    name: str
    order: int | None = None
    default: str | None = None
    allowed: tuple[str, ...] | None = None
    incremental: bool = True
    role_required: bool = False
    staging: bool = False
    serving: bool = False
    # Whether history tables belong here.
    history: bool = False

    @property
    def is_modelled(self) -> bool:
        """Whether people design its datasets, with joins and query trees, for others to use."""
        return self.role_required or self.serving
