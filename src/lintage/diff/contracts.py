"""How a model can break itself: against its contract, or against the table it has already built."""

from lintage.diff.records import LOSSES, Change
from lintage.lineage.types import compare_types
from lintage.model import Dataset, Model, normalize_name


def contract_breaches(dataset: Dataset, adapter: str | None) -> dict[str, str]:
    """How a query and its contract certainly disagree, by column."""
    if not (dataset.has_contract and dataset.lineage and dataset.lineage.is_complete):
        return {}
    produced = {normalize_name(column.name): column.type for column in dataset.lineage.columns}
    promised = {normalize_name(column.name): column.data_type for column in dataset.columns}
    # A contract may list a struct's fields, as `address.city`.
    listed = {name.partition(".")[0] for name in promised}
    breaches = {name: f"its contract lacks '{name}'" for name in produced if name not in listed}
    for name, promised_type in promised.items():
        produced_type = produced.get(name)
        if name not in produced and "." not in name:
            breaches[name] = f"its contract has '{name}', which it does not produce"
        elif (
            promised_type and produced_type and compare_types(promised_type, produced_type, adapter)
        ):
            breaches[name] = f"its contract has '{name}' as {promised_type}, not {produced_type}"
    return breaches


def needs_full_refresh(change: Change, old: Dataset, new: Dataset) -> bool:
    """Whether dbt's next incremental run fails, as the table still has the old columns."""
    if new.config.get("full_refresh") or not (_is_incremental(old) and _is_incremental(new)):
        return False
    policy = new.config.get("on_schema_change") or "ignore"
    if policy == "fail":
        return change.column is not None
    return policy == "ignore" and change.kind in LOSSES


def _is_incremental(dataset: Dataset) -> bool:
    return isinstance(dataset, Model) and dataset.materialization == "incremental"
