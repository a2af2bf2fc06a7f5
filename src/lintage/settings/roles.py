"""The convention for a model's role, grain and business key: stated, or else inferred."""

from typing import Any

from lintage.model import Dataset, Model, Project, normalize_name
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
        in_business_layer = model.layer is not None and model.layer.role_required
        if model.meta:
            _read_meta(model, settings, in_business_layer)
        model.named_role = _named_role(model)
        # Where there is a business layer, a name in any other layer does not give a role.
        if in_business_layer or not has_business_layer or not model.layer:
            model.role = model.stated_role or model.named_role
        else:
            model.role = model.stated_role
        if model.role and (key := _proven_key(model)):
            model.business_key = model.business_key or key
            model.grain = model.grain or f"one row per {', '.join(key)}"
    _inherit_keys([model for model in models if model.role and not model.business_key])


def _read_meta(model: Model, settings: Settings, in_business_layer: bool) -> None:
    def first_value(keys: tuple[str, ...]) -> Any:
        return next((model.meta[key] for key in keys if model.meta.get(key)), None)

    if role := first_value(settings.role_keys):
        role = normal_role(str(role))
        # Elsewhere, an unfamiliar `role` is more likely a database role than a typo.
        if in_business_layer or role in ROLES:
            model.stated_role = model.stated_role or role
    if grain := first_value(settings.grain_keys):
        model.grain = ", ".join(map(str, grain)) if isinstance(grain, list) else str(grain)
    if key := first_value(settings.business_key_keys):
        model.business_key = tuple(map(str, key if isinstance(key, list) else [key]))


def normal_role(text: str) -> str:
    return text.strip().lower().replace(" ", "_").replace("-", "_")


def _named_role(model: Model) -> str | None:
    """The role that a name suggests: dim_x or fct_x, or bc_dim_x in a business layer."""
    name = model.name.lower()
    # Most names hold none of these, and this is quicker than splitting them.
    if not ("dim" in name or "fct" in name or "fact" in name):
        return None
    words = name.split("_", 2)
    if len(words) == 1:
        return None
    if words[0] in _NAME_ROLES:
        return _NAME_ROLES[words[0]]
    layer = model.layer
    if len(words) == 3 and layer and (layer.role_required or layer.name in ("marts", "gold")):
        layer_prefixes = (layer.name, *PREFIXES.get(layer.name, ()))
        if words[0] in layer_prefixes:
            return _NAME_ROLES.get(words[1])
    return None


def _proven_key(model: Model) -> tuple[str, ...]:
    """The columns that a primary key, a test or a constraint shows to be unique."""
    if key := primary_key(model):
        return tuple(key)
    if tested := tested_keys(model):
        return tuple(sorted(tested[0]))
    for column in model.columns:
        for constraint in column.constraints:
            if constraint.type == "unique":
                return (column.name,)
    for constraint in model.constraints:
        if constraint.type == "unique" and constraint.columns:
            return tuple(constraint.columns)
    return ()


def _inherit_keys(keyless: list[Model]) -> None:
    """Give each of these models the key that it takes from its main inputs, upstream first."""

    def inputs_to_resolve(dataset: Dataset) -> list[Dataset]:
        return [] if dataset.business_key else _main_inputs(dataset)

    start: list[Dataset] = [*keyless]
    for group in components(start, inputs_to_resolve):
        for dataset in group:
            if not dataset.business_key:
                dataset.business_key = _inherited_key(dataset)


def _inherited_key(dataset: Dataset) -> tuple[str, ...]:
    """The columns that are fed by the key of a main input."""
    input_keys = {
        main_input: set(map(normalize_name, main_input.business_key))
        for main_input in _main_inputs(dataset)
    }
    key = []
    for column in dataset.columns:
        if not column.active:
            continue
        for parent in column.parents:
            if parent.dataset and normalize_name(parent.name) in input_keys.get(parent.dataset, ()):
                key.append(column.name)
                break
    return tuple(key)


def _main_inputs(dataset: Dataset) -> list[Dataset]:
    """The datasets of its active primary inputs, or of all its active inputs if none is primary."""
    inputs = [link for link in dataset.get("inputs") or () if link.active]
    primary = [link for link in inputs if link.role == "primary"]
    return [link.dataset for link in primary or inputs]
