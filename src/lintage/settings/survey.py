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

_OWNER_KEY = re.compile(
    r"(\w+_)?(owner|maintainer|contributor|steward)s?(_(name|email|team))?"
    r"|((owning|responsible)_)?(team|squad)s?(_name)?|(owned|maintained)_by"
)
_PII_MARKER = re.compile(
    r"((is|has|contains)_)?(pii|phi|gdpr|sensitive|personal)"
    r"(_(data|info|information|type|level|category|column))?"
)


class FoundLayer(Struct):
    """`usual` is the materialization that nearly all of its models have."""

    name: str
    models: int
    usual: str | None
    select: str | None = None


class Survey(Struct, kw_only=True):
    """The owner keys and markers are in order of use, the commonest first."""

    layers: list[FoundLayer]
    # Whether the input names its layers itself, so that settings need not.
    layers_are_stated: bool
    owner_keys: list[str]
    pii_markers: list[str]
    packages: list[str]


def survey(project: Project) -> Survey:
    """`project` is as its reader left it, with no conventions applied."""
    stated = bool(project.layers)
    assign_layers(project, ())
    layers = [
        _found(layer.name, [it for it in project.models if it.layer == layer])
        for layer in project.layers
    ]
    # A few names that start with dim_ do not make a layout.
    if not stated and 2 * sum(it.models for it in layers) < len(project.models):
        layers = _folder_layers(project) or layers
    columns = [column for dataset in project.datasets for column in dataset.columns]
    return Survey(
        layers=layers,
        layers_are_stated=stated,
        owner_keys=_owner_keys([*project.datasets, *project.exposures]),
        pii_markers=_pii_markers([*project.datasets, *columns]),
        packages=sorted(project.packages - {project.name}),
    )


def _found(name: str, models: Sequence[Model], selector: str | None = None) -> FoundLayer:
    kinds = Counter(
        "table" if it.materialization == "incremental" else it.materialization for it in models
    )
    usual = next((kind for kind, count in kinds.items() if count >= 0.8 * len(models)), None)
    return FoundLayer(name, len(models), usual, selector)


def _folder_layers(project: Project) -> list[FoundLayer]:
    """The top folders between which data flows, if it flows one way."""
    homes = _top_folders(project.models)
    reads: dict[str, set[str]] = {}
    crossing = set()
    for model, home in homes.items():
        for parent in model.parents:
            if (upstream := homes.get(parent, home)) != home:
                reads.setdefault(home, set()).add(upstream)
                reads.setdefault(upstream, set())
                crossing.add(model)
    # Subject areas touch here and there, but a layer is built on the ones before it.
    built = sum(bool(reads.get(home)) for home in homes.values())
    if len(reads) > MAX_LAYERS or 4 * len(crossing) < built:
        return []
    order: list[str] = []
    while ready := [it for it in reads if it not in order and reads[it] <= set(order)]:
        order += sorted(ready)
    if len(order) < len(reads):
        return []

    layers = []
    for folder in order:
        models = [it for it in project.models if homes.get(it) == folder]
        if not (selector := _selector(project, folder, models)):
            return []
        name = folder.rpartition("/")[2]
        # A layer named raw or serving would take on the built-in one's demands.
        built_in = BUILT_IN_LAYERS.get(name.lower())
        if built_in and built_in != Layer(name=built_in.name, order=built_in.order):
            name = folder
        layers.append(_found(name, models, selector))
    return layers if len({it.name for it in layers}) == len(layers) else []


def _top_folders(models: Sequence[Model]) -> dict[Subject, str]:
    """Each model's folder, at the first depth below the models' own at which there are several."""
    paths = {model: model.original_file_path.split("/")[:-1] for model in models}
    for depth in range(2, max(map(len, paths.values()), default=0) + 1):
        homes: dict[Subject, str] = {
            model: "/".join(path[:depth]) for model, path in paths.items() if len(path) >= depth
        }
        if len(set(homes.values())) > 1:
            return homes
    return {}


def _selector(project: Project, folder: str, models: Sequence[Model]) -> str | None:
    """The shortest that picks these models and no other dataset, such as a source in the folder."""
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
    uses = Counter(
        key
        for subject in subjects
        for key, value in subject.meta.items()
        if _OWNER_KEY.fullmatch(_spelling(key)) and value is not True and owner_names(value)
    )
    return [key for key, _ in uses.most_common()]


def _pii_markers(things: Iterable[Subject | Column]) -> list[str]:
    uses = Counter(
        name
        for thing in things
        for name in map(_spelling, (*thing.tags, *thing.meta))
        if _PII_MARKER.fullmatch(name) and is_marked(thing, frozenset([name])) is not None
    )
    return [name for name, _ in uses.most_common()]


def _spelling(name: str) -> str:
    return re.sub("[- ]", "_", str(name).strip().lower())
