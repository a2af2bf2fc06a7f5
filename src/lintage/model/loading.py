"""How a dataset is loaded. Readers state what their platform really does, so rules stay common."""

from msgspec import Struct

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


class Increment(Struct, frozen=True, kw_only=True):
    """How new rows are found in a source. `policies` are the environments with a look-back."""

    enabled: bool
    filter: str | None = None
    policies: tuple[str, ...] = ()
    # Whether the filter cannot be run without a policy.
    needs_policy: bool = True
