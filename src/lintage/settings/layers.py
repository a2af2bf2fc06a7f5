"""The convention for layers: the built-in layouts, and which layer each model is in."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

import msgspec
from msgspec import Struct

from lintage.errors import BadSetting, LintageError, describe_unknown
from lintage.model import Dataset, Layer, Model, Project
from lintage.model.layers import MATERIALIZATIONS
from lintage.settings.definition import LayerSettings, as_tuple
from lintage.settings.tables import under_key


def _layout(*layers: Layer) -> tuple[Layer, ...]:
    return tuple(msgspec.structs.replace(layer, order=at) for at, layer in enumerate(layers))


CORE_LAYOUT = _layout(
    Layer(name="raw", default="table"),
    Layer(name="stage", default="view", incremental=False, staging=True),
    Layer(name="rawcore", default="table", history=True),
    Layer(name="bizcore", default="table", role_required=True),
    Layer(name="serving", default="view", incremental=False, serving=True),
)
_LAYOUTS = (
    _layout(Layer(name="staging"), Layer(name="intermediate"), Layer(name="marts")),
    _layout(Layer(name="bronze"), Layer(name="silver"), Layer(name="gold")),
    CORE_LAYOUT,
)
BUILT_IN_LAYERS = {layer.name: layer for layout in _LAYOUTS for layer in layout}

# Beside its name, the words that mark a layer as a folder or schema, and as a name's prefix.
_PLACES = {"stage": ("staging",), "staging": ("stage",), "marts": ("mart",)}
PREFIXES = {
    "stage": ("stg",),
    "rawcore": ("rc",),
    "bizcore": ("bc",),
    "staging": ("stg",),
    "intermediate": ("int",),
    "marts": ("mart", "dim", "fct", "fact"),
}


class _Marks(Struct, frozen=True, gc=False):
    """The words that could mark a model's layer, each list with the most telling first."""

    folders: tuple[str, ...]
    prefixes: tuple[str, ...]
    schemas: tuple[str, ...]


def define_layers(stated: Sequence[LayerSettings]) -> list[Layer]:
    """A layer that has a built-in one's name starts from that one's settings."""
    layers: dict[str, Layer] = {}
    for order, each in enumerate(stated):
        if each.name in layers:
            raise BadSetting(
                f"the layer '{each.name}' is defined twice.", ("layers", order, "name")
            )
        for name in filter(None, [each.default, *(each.allowed or ())]):
            # dbt lets a team define materializations, so only a jumbled name is refused.
            slips = (known for known in MATERIALIZATIONS if sorted(known) == sorted(name.lower()))
            if name not in MATERIALIZATIONS and (meant := next(slips, None)):
                key = ("layers", order, "default" if name == each.default else "allowed", name)
                raise BadSetting(f"layer '{each.name}': for '{name}', did you mean '{meant}'?", key)
        given = {key: it for key, it in msgspec.structs.asdict(each).items() if it is not None}
        del given["select"]
        base = BUILT_IN_LAYERS.get(each.name.lower()) or Layer(name=each.name)
        layers[each.name] = msgspec.structs.replace(base, order=order, **given)
    return list(layers.values())


def assign_layers(project: Project, stated: Sequence[LayerSettings]) -> None:
    """The team's own layers win over the input's, and those over the built-in layouts."""
    models = [subject for subject in project.subjects.values() if isinstance(subject, Model)]
    marks = {model: _marks(model) for model in models if stated or not model.layer}
    if stated:
        project.layers = define_layers(stated)
        by_name = {layer.name: layer for layer in project.layers}
        for model in models:
            model.layer = by_name.get(model.layer.name) if model.layer else None
        select_layers(project, stated)
    elif not project.layers:
        project.layers = list(
            _detect_layout(Counter(marks[it] for it in project.models if it in marks))
        )
    # A layer that has a selector holds only what that picks.
    selected = {each.name for each in stated if each.select}
    recognise = cache(_Recogniser([it for it in project.layers if it.name not in selected]))
    for model in models:
        model.layer = model.layer or recognise(marks[model])


def select_layers(project: Project, stated: Sequence[LayerSettings]) -> None:
    """Where the selectors of two layers overlap, the earlier layer wins."""
    for order, each in reversed(list(enumerate(stated))):
        if not each.select:
            continue
        from lintage.model.selection import select

        with under_key("layers", order, "select", about=f"layer '{each.name}': "):
            picked = select(project, as_tuple(each.select))
        for subject in picked:
            if isinstance(subject, Dataset):
                subject.layer = project.layers[order]


def layer_named(name: str, layers: Sequence[Layer]) -> Layer:
    for layer in layers:
        if layer.name.lower() == name.lower():
            return layer
    raise LintageError(describe_unknown("layer", name, [layer.name for layer in layers]))


def folder_layer(model: Model, project: Project) -> Layer | None:
    folders = _folders(model.original_file_path.rpartition("/")[0])
    return project.derived(_recogniser)(_Marks(folders, (), ()))


def prefix_layer(model: Model, project: Project) -> Layer | None:
    return project.derived(_recogniser)(_Marks((), _marks(model).prefixes, ()))


def _recogniser(project: Project) -> "_Recogniser":
    return _Recogniser(project.layers)


def layout_holding(names: set[str]) -> list[Layer]:
    """The built-in layout that has the most of these layers."""
    return list(max(_LAYOUTS, key=lambda layout: sum(it.name in names for it in layout)))


class _Recogniser:
    def __init__(self, layers: Sequence[Layer]) -> None:
        names = {layer.name.lower(): layer for layer in layers}
        self._places = {w: it for n, it in names.items() for w in _PLACES.get(n, ())} | names
        self._prefixes = {w: it for n, it in names.items() for w in PREFIXES.get(n, ())} | names

    def __call__(self, marks: _Marks) -> Layer | None:
        for words, known in (
            (marks.folders, self._places),
            (marks.prefixes, self._prefixes),
            (marks.schemas, self._places),
        ):
            for word in words:
                if word in known:
                    return known[word]
        return None


def _detect_layout(marks: Counter[_Marks]) -> tuple[Layer, ...]:
    best: tuple[Layer, ...] = ()
    most = 0
    for layout in _LAYOUTS:
        recognise = _Recogniser(layout)
        found = {it: layer.name for it in marks if (layer := recognise(it))}
        count = sum(marks[it] for it in found)
        # Raw, stage and serving are everyday words, so they alone do not make this layout.
        if layout is CORE_LAYOUT and not {"rawcore", "bizcore"} & set(found.values()):
            continue
        if count > most or (found and count == most and layout is CORE_LAYOUT):
            best, most = layout, count
    return best


def _marks(model: Model) -> _Marks:
    # A layer may be marked inside the name, as in shop__stg_orders.
    prefixes = [part.partition("_")[0] for part in model.name.lower().split("__") if "_" in part]
    folders = _folders(model.original_file_path.rpartition("/")[0])
    if isinstance(stated := model.meta.get("layer"), str):
        folders = (stated.lower(), *folders)
    # dbt puts the target's schema before a custom one, as in analytics_marts.
    return _Marks(folders, tuple(prefixes), ((model.schema or "").lower().rpartition("_")[2],))


@cache
def _folders(path: str) -> tuple[str, ...]:
    """The deepest first, and without a sorting number, as in 01_staging."""
    return tuple(it.lstrip("0123456789_-. ") for it in reversed(path.lower().split("/")))
