"""The text of a project's first settings file."""

from collections.abc import Iterable, Iterator

import tomlkit

from lintage.settings.definition import Settings
from lintage.settings.survey import FoundLayer, Survey

_NEXT_STEPS = """\
# Next steps, when you are ready:
# extends = "../policy.toml"  # Settings that several projects share.
# fail_on = "high"  # Fail on any finding this severe.
# disabled_rules = ["sources.has_freshness"]  # `lintage rules` lists them all.
# sql = true  # Trace columns, and run the rules that need that."""


def starter_text(found: Survey) -> str:
    """Layers come last: in TOML, a key below a table's heading belongs to that table."""
    parts = [
        "# Lintage's settings. `lintage schema settings` describes each one.",
        *_conventions(found),
        _NEXT_STEPS,
        *_layers(found),
    ]
    return "\n\n".join(parts) + "\n"


def _conventions(found: Survey) -> Iterator[str]:
    defaults = Settings()
    if found.packages:
        yield f"# Most of the models are in these packages.\npackages = {_list(found.packages)}"
    # The defaults stay, so that a model that takes one up later is understood.
    for key, meaning, used, usual in (
        ("owner_keys", "meta keys that name an owner", found.owner_keys, defaults.owner_keys),
        ("pii_markers", "marks of personal data", found.pii_markers, defaults.pii_markers),
    ):
        if used:
            yield f"# The {meaning}. In use: {_names(used)}.\n{key} = {_list([*used, *usual])}"


def _layers(found: Survey) -> Iterator[str]:
    if found.layers_are_stated:
        yield f"# The project names its own layers: {_names(it.name for it in found.layers)}."
    elif found.layers:
        heading = "# The layers, in the order that data flows. A model may not read a later one."
        yield heading + "\n" + "\n\n".join(map(_layer, found.layers))
    else:
        yield (
            "# No layers were found. To have their order checked, list them as data flows:\n"
            '# layers = [{ name = "staging" }, { name = "marts" }]'
        )


def _layer(layer: FoundLayer) -> str:
    count = f"{layer.models:,} model{'' if layer.models == 1 else 's'}"
    lines = ["[[layers]]", f"name = {_text(layer.name)}  # {count}"]
    if layer.select:
        lines.append(f"select = {_text(layer.select)}")
    if layer.usual:
        lines.append(f"# default = {_text(layer.usual)}")
    return "\n".join(lines)


def _list(values: Iterable[str]) -> str:
    return f"[{_names(values)}]"


def _names(values: Iterable[str]) -> str:
    return ", ".join(map(_text, dict.fromkeys(values)))


def _text(value: str) -> str:
    """A TOML string, on one line so that it is safe in a comment too."""
    return tomlkit.string(value).as_string()
