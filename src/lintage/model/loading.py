"""How a dataset is loaded. Readers state what their platform really does, so rules stay common."""

from typing import TYPE_CHECKING

from msgspec import Struct

if TYPE_CHECKING:
    from lintage.model.subjects import Source

# Strategies that match rows by a key.
MERGES = ("merge", "delete+insert")


class Platform(Struct, frozen=True):
    """What a platform can express, and its own words for the advice that rules give."""

    how_to_own: str = "Name the person or team that answers for it"
    how_to_add_input: str = "List the datasets that it reads"
    how_to_share_description: str = "Use the same text"
    how_to_state_grain: str = "State its grain"
    how_to_mark_personal: str = "Set meta.pii to true or false"
    # What it calls a column's type.
    type_field: str = "type"
    # Whether each dataset has code and YAML in files of its own choosing.
    has_files: bool = False
    has_tests: bool = True
    has_exposures: bool = True
    has_history_tables: bool = False
    keyless_merge_appends: bool = False
    merge_needs_source: bool = False
    deletes_need_filter: bool = False
    models_need_input: bool = False


class Gap(Struct, frozen=True):
    """A setting that a strategy needs and lacks, or has and cannot take."""

    setting: str
    problem: str


class Load(Struct, frozen=True, kw_only=True):
    """`ignored` and `refused` say why the platform does not apply the strategy, or rejects it."""

    strategy: str = "full"
    ignored: str | None = None
    refused: str | None = None
    gaps: tuple[Gap, ...] = ()
    merge_key: tuple[str, ...] = ()
    handles_deletes: bool | None = None
    delete_key: tuple[str, ...] = ()
    incremental_source: "Source | None" = None
    # Whether a run reads only new rows; None where that cannot be told.
    filters: bool | None = None
    # Whether the model is built another way on another target.
    varies_by_target: bool = False
    keeps_history: bool | None = None
    system_managed: bool | None = None

    @property
    def is_incremental(self) -> bool:
        """Whether a run really builds on what is already there."""
        return self.strategy != "full" and not self.ignored


class Increment(Struct, frozen=True, kw_only=True):
    """How new rows are found in a source. `policies` are the environments with a look-back."""

    enabled: bool
    filter: str | None = None
    policies: tuple[str, ...] = ()
    # Whether the filter cannot be run without a policy.
    needs_policy: bool = True
