"""Why models are not exact: each doubt is followed up to the dataset where it starts."""

import re

from msgspec import Struct

from lintage.model import Dataset, Model, Project
from lintage.model.lineage import MacroLine


class Cause(Struct):
    """A reason for doubt, the datasets that have it themselves, and the models that inherit it."""

    reason: str
    raised_in: MacroLine | None
    # Each dataset where the doubt starts, with the models that inherit it from there.
    heirs: dict[Dataset, list[Model]] = {}

    @property
    def inheriting(self) -> int:
        return sum(map(len, self.heirs.values()))

    @property
    def models(self) -> int:
        """How many models it keeps from being exact."""
        return self.inheriting + sum(isinstance(root, Model) for root in self.heirs)


def causes_of_doubt(project: Project) -> list[Cause]:
    """The causes, starting with the one that touches the most models."""
    causes: dict[tuple[str, MacroLine | None], Cause] = {}
    for model in project.models:
        if not model.lineage or model.lineage.certainty == "exact":
            continue
        root = root_of_doubt(model)
        assert root.lineage
        key = root.lineage.reason or "", root.lineage.raised_in
        heirs = causes.setdefault(key, Cause(*key)).heirs.setdefault(root, [])
        if root is not model:
            heirs.append(model)
    return sorted(causes.values(), key=lambda cause: (-cause.models, cause.reason))


def root_of_doubt(dataset: Dataset) -> Dataset:
    """The dataset where this one's doubt starts, which may be itself."""
    seen = {dataset}
    while (parent := _parent_at_fault(dataset)) and parent not in seen:
        seen.add(parent)
        dataset = parent
    return dataset


def _parent_at_fault(dataset: Dataset) -> Dataset | None:
    """A parent whose columns are not all known, if the dataset's reason comes down to that."""
    lineage = dataset.lineage
    if not lineage or not lineage.reason:
        return None
    incomplete = [
        parent
        for parent in dataset.parents
        if isinstance(parent, Dataset) and parent.lineage and not parent.lineage.is_complete
    ]
    for parent in incomplete:
        table = re.escape(parent.alias or parent.name)
        if re.search(rf"(?i)\b(?:from|of|or) {table}(?:$|,| or )", lineage.reason):
            return parent
    if lineage.open and not lineage.doubtful:
        return next((parent for parent in incomplete if parent.unique_id in lineage.stars), None)
    return None
