"""How a model can break itself: against its contract, or against the table it has already built."""

from lintage.diff.records import Change
from lintage.lineage.types import compare_types
from lintage.model import Dataset, Model, normalize_name


def contract_breaches(dataset: Dataset, adapter: str | None) -> dict[str, str]:
    """By column, how the query and the contract certainly disagree."""
    if not (dataset.has_contract and dataset.lineage and dataset.lineage.is_complete):
        return {}
    produced = {normalize_name(it.name): it.type for it in dataset.lineage.columns}
    promised = {normalize_name(it.name): it.data_type for it in dataset.columns}
    listed = {name.partition(".")[0] for name in promised}
    breaches = {name: f"its contract lacks '{name}'" for name in produced if name not in listed}
    for name, stated in promised.items():
        if name not in produced and "." not in name:
            breaches[name] = f"its contract has '{name}', which it does not produce"
        elif stated and (found := produced.get(name)) and compare_types(stated, found, adapter):
            breaches[name] = f"its contract has '{name}' as {stated}, not {found}"
    return breaches


def needs_full_refresh(change: Change, old: Dataset, new: Dataset) -> bool:
    """Whether dbt's next incremental run fails, as the table still has the old columns."""
    if new.config.get("full_refresh") or not all(
        isinstance(it, Model) and it.materialization == "incremental" for it in (old, new)
    ):
        return False
    policy = new.config.get("on_schema_change") or "ignore"
    if policy == "fail":
        return change.column is not None
    return policy == "ignore" and change.kind in ("removed", "renamed")
