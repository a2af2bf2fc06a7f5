"""Which conventions a project already follows."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct

from lintage.errors import LintageError
from lintage.model import Column, Layer, Model, Project, Subject
from lintage.model.pii import is_marked
from lintage.model.selection import select
from lintage.settings.layers import BUILT_IN_LAYERS, assign_layers
from lintage.settings.owners import owner_names

# Beyond this many, folders are subject areas and not layers.
MAX_LAYERS = 8
# The share of a layer's models that makes their materialization its usual one.
_USUAL_SHARE = 0.8

# Such as owner, data_steward_email, owning_team or maintained_by.
_OWNER_KEY = re.compile(
    r"(\w+_)?(owner|maintainer|contributor|steward)s?(_(name|email|team))?"
    r"|((owning|responsible)_)?(team|squad)s?(_name)?|(owned|maintained)_by"
)
# Such as pii, is_sensitive or contains_personal_data.
_PII_MARKER = re.compile(
    r"((is|has|contains)_)?(pii|phi|gdpr|sensitive|personal)"
    r"(_(data|info|information|type|level|category|column))?"
)


class FoundLayer(Struct):
    name: str
    models: int
    # The materialization that nearly all of its models have.
    usual: str | None
    select: str | None = None


class Survey(Struct, kw_only=True):
    """The conventions that a project follows."""

    layers: list[FoundLayer]
    # Whether the input names its layers itself, so that settings need not.
    layers_are_stated: bool
    # These two are in order of use, the commonest first.
    owner_keys: list[str]
    pii_markers: list[str]
    packages: list[str]
    # Whether its engine is one that settings can name, and that engine, if it is known.
    takes_engine: bool = False
    engine: str | None = None


def survey(project: Project) -> Survey:
    """Find the conventions of a project that is as its reader left it, with none applied."""
    stated = bool(project.layers)
    assign_layers(project, ())
    layers = []
    for layer in project.layers:
        models = [model for model in project.models if model.layer == layer]
        layers.append(_found_layer(layer.name, models))
    # A few names that start with dim_ do not make a layout.
    models_in_layers = sum(layer.models for layer in layers)
    if not stated and models_in_layers < len(project.models) / 2:
        layers = _folder_layers(project) or layers
    columns = [column for dataset in project.datasets for column in dataset.columns]
    return Survey(
        layers=layers,
        layers_are_stated=stated,
        owner_keys=_owner_keys([*project.datasets, *project.exposures]),
        pii_markers=_pii_markers([*project.datasets, *columns]),
        packages=sorted(project.packages - {project.name}),
    )


def _found_layer(name: str, models: Sequence[Model], selector: str | None = None) -> FoundLayer:
    counts = Counter(
        "table" if model.materialization == "incremental" else model.materialization
        for model in models
    )
    enough = _USUAL_SHARE * len(models)
    usual = next((kind for kind, count in counts.items() if count >= enough), None)
    return FoundLayer(name, len(models), usual, selector)


def _folder_layers(project: Project) -> list[FoundLayer]:
    """The top folders as layers, if data flows between them one way."""
    folder_of = _top_folders(project.models)
    layers = []
    for folder in _folders_in_flow_order(folder_of):
        models = [model for model in project.models if folder_of.get(model) == folder]
        selector = _selector(project, folder, models)
        if not selector:
            return []
        layers.append(_found_layer(_layer_name(folder), models, selector))
    names_differ = len({layer.name for layer in layers}) == len(layers)
    return layers if names_differ else []


def _folders_in_flow_order(folder_of: dict[Subject, str]) -> list[str]:
    """The folders between which data flows, upstream first. Empty if they are not like layers."""
    upstream_folders: dict[str, set[str]] = {}
    reading_across = set()
    for model, folder in folder_of.items():
        for parent in model.parents:
            parent_folder = folder_of.get(parent, folder)
            if parent_folder != folder:
                upstream_folders.setdefault(folder, set()).add(parent_folder)
                upstream_folders.setdefault(parent_folder, set())
                reading_across.add(model)
    # Subject areas touch here and there, but a layer is built on the ones before it.
    in_later_folders = sum(1 for folder in folder_of.values() if upstream_folders.get(folder))
    if len(upstream_folders) > MAX_LAYERS or len(reading_across) < in_later_folders / 4:
        return []

    order: list[str] = []
    while len(order) < len(upstream_folders):
        ready = [
            folder
            for folder, upstream in upstream_folders.items()
            if folder not in order and upstream.issubset(order)
        ]
        if not ready:
            # The rest read one another.
            return []
        order += sorted(ready)
    return order


def _layer_name(folder: str) -> str:
    name = folder.rpartition("/")[2]
    # A layer named raw or serving would take on the built-in one's demands.
    built_in = BUILT_IN_LAYERS.get(name.lower())
    has_demands = built_in and built_in != Layer(name=built_in.name, order=built_in.order)
    return folder if has_demands else name


def _top_folders(models: Sequence[Model]) -> dict[Subject, str]:
    """Each model's folder, at the first depth below the models' own at which there are several."""
    paths = {model: model.original_file_path.split("/")[:-1] for model in models}
    deepest = max(map(len, paths.values()), default=0)
    for depth in range(2, deepest + 1):
        folder_of: dict[Subject, str] = {
            model: "/".join(path[:depth]) for model, path in paths.items() if len(path) >= depth
        }
        if len(set(folder_of.values())) > 1:
            return folder_of
    return {}


def _selector(project: Project, folder: str, models: Sequence[Model]) -> str | None:
    """The shortest selector that picks these models alone, and not, say, a source in the folder."""
    # A wildcard stands in for any character that could mean something in a selector.
    path = "path:" + re.sub(r"[^\w/.-]", "?", folder)
    datasets = set(project.datasets)
    for selector in (path, f"{path},resource_type:model"):
        try:
            if datasets.intersection(select(project, [selector])) == set(models):
                return selector
        except LintageError:
            return None
    return None


def _owner_keys(subjects: Iterable[Subject]) -> list[str]:
    uses = Counter[str]()
    for subject in subjects:
        for key, value in subject.meta.items():
            is_owner_key = _OWNER_KEY.fullmatch(_normalize_key(key))
            if is_owner_key and value is not True and owner_names(value):
                uses[key] += 1
    return [key for key, _ in uses.most_common()]


def _pii_markers(holders: Iterable[Subject | Column]) -> list[str]:
    uses = Counter[str]()
    for holder in holders:
        for name in map(_normalize_key, (*holder.tags, *holder.meta)):
            if _PII_MARKER.fullmatch(name) and is_marked(holder, frozenset([name])) is not None:
                uses[name] += 1
    return [name for name, _ in uses.most_common()]


def _normalize_key(name: str) -> str:
    return re.sub("[- ]", "_", str(name).strip().lower())
