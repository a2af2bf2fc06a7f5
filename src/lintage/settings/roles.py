"""The convention for a model's role, grain and business key: stated, or else inferred."""

from typing import Any

from lintage.model import Column, Dataset, Model, Project, normalize_name
from lintage.model.design import ROLES
from lintage.model.graph import components
from lintage.model.keys import primary_key, tested_keys
from lintage.settings.definition import Settings
from lintage.settings.layers import PREFIXES

_NAME_ROLES = {"dim": "dimension", "fct": "fact", "fact": "fact"}


def assign_roles(project: Project, settings: Settings) -> None:
    has_business_layer = any(layer.role_required for layer in project.layers)
    models = [subject for subject in project.subjects.values() if isinstance(subject, Model)]
    for model in models:
        business = model.layer is not None and model.layer.role_required
        if model.meta:
            _read_meta(model, settings, business)
        model.named_role = _named_role(model)
        if business or not (has_business_layer and model.layer):
            model.role = model.stated_role or model.named_role
        else:
            model.role = model.stated_role
        if model.role and (key := _proven_key(model)):
            model.business_key = model.business_key or key
            model.grain = model.grain or f"one row per {', '.join(key)}"
    _inherit_keys([model for model in models if model.role and not model.business_key])


def _read_meta(model: Model, settings: Settings, business: bool) -> None:
    def first(keys: tuple[str, ...]) -> Any:
        return next((model.meta[key] for key in keys if model.meta.get(key)), None)

    if role := first(settings.role_keys):
        role = normal_role(str(role))
        # Elsewhere, an unfamiliar `role` is likelier a database role than a slip.
        if business or role in ROLES:
            model.stated_role = model.stated_role or role
    if grain := first(settings.grain_keys):
        model.grain = ", ".join(map(str, grain)) if isinstance(grain, list) else str(grain)
    if key := first(settings.business_key_keys):
        model.business_key = tuple(map(str, key if isinstance(key, list) else [key]))


def normal_role(text: str) -> str:
    return text.strip().lower().replace(" ", "_").replace("-", "_")


def _named_role(model: Model) -> str | None:
    """From dim_x or fct_x, or the same after a business layer's prefix, as in bc_dim_x."""
    name = model.name.lower()
    if not ("dim" in name or "fct" in name or "fact" in name):
        return None
    first, *rest = name.split("_", 2)
    layer = model.layer
    presents = layer and (layer.role_required or layer.name in ("marts", "gold"))
    if (
        len(rest) > 1
        and layer
        and presents
        and first in (layer.name, *PREFIXES.get(layer.name, ()))
    ):
        return _NAME_ROLES.get(first) or _NAME_ROLES.get(rest[0])
    return _NAME_ROLES.get(first) if rest else None


def _proven_key(model: Model) -> tuple[str, ...]:
    if key := primary_key(model):
        return tuple(key)
    if tested := tested_keys(model):
        return tuple(sorted(tested[0]))
    return next(((it.name,) for it in model.columns if _has_unique_constraint(it)), ()) or next(
        (tuple(it.columns) for it in model.constraints if it.type == "unique" and it.columns), ()
    )


def _has_unique_constraint(column: Column) -> bool:
    return any(constraint.type == "unique" for constraint in column.constraints)


def _inherit_keys(keyless: list[Model]) -> None:
    """A column that is fed by the key of a main input is a key too."""

    def unresolved(dataset: Dataset) -> list[Dataset]:
        return [] if dataset.business_key else _main_inputs(dataset)

    start: list[Dataset] = [*keyless]
    for group in components(start, unresolved):
        for dataset in group:
            keys = {it: set(map(normalize_name, it.business_key)) for it in unresolved(dataset)}
            dataset.business_key = dataset.business_key or tuple(
                column.name
                for column in dataset.columns
                if column.active
                and any(
                    parent.dataset and normalize_name(parent.name) in keys.get(parent.dataset, ())
                    for parent in column.parents
                )
            )


def _main_inputs(dataset: Dataset) -> list[Dataset]:
    inputs = [each for each in dataset.get("inputs") or () if each.active]
    primary = [each for each in inputs if each.role == "primary"]
    return [each.dataset for each in primary or inputs]
