"""What elevata really does with a dataset's load settings."""

from lintage.model import Load, Model, Platform, Source
from lintage.model.layers import STORED
from lintage.platforms.elevata.tables import TargetDataset

PLATFORM = Platform(
    how_to_mark_personal="Set its pii_level, or waive this if it holds none",
    type_field="datatype",
    has_tests=False,
    has_exposures=False,
    has_history_tables=True,
    merge_needs_source=True,
    deletes_need_filter=True,
    models_need_input=True,
)


def to_load(row: TargetDataset, model: Model, source: Source | None, legacy: bool) -> Load:
    """How a dataset is loaded. `legacy` is for a repository from before elevata 1.3."""
    strategy = row.incremental_strategy or "full"
    in_rawcore = model.layer is not None and model.layer.name == "rawcore"
    generated_history = in_rawcore and row.is_system_managed and model.name.endswith("_hist")
    if legacy and generated_history and strategy == "full":
        return Load(strategy="historize")

    ignored = refused = None
    if strategy == "merge" and not in_rawcore and model.materialization in STORED:
        ignored = "elevata merges only in rawcore, and reloads this in full"
    elif strategy not in ("full", "merge", "historize"):
        refused = "elevata implements only full, merge and historize"
    # A merge with no filter is judged by what it lacks: a source, or an incremental one.
    filters = None
    if strategy == "append":
        filters = bool(source and source.increment and source.increment.filter)
    # The natural key both matches rows and finds the deleted ones.
    key = tuple(sorted(model.business_key))
    return Load(
        strategy=strategy,
        ignored=ignored,
        refused=refused,
        merge_key=key,
        handles_deletes=row.handle_deletes,
        delete_key=key,
        incremental_source=source,
        filters=filters,
        keeps_history=row.historize,
        system_managed=row.is_system_managed,
    )
