"""dbt-score's 17 rules, as a mapping onto ours."""

from collections.abc import Callable
from functools import partial
from typing import Any

import msgspec

from lintage.lint import NOT_APPLICABLE, RuleDefinition, Severity, rule_filter
from lintage.lint.configure import Preset
from lintage.lint.dbt_score import BUILT_IN
from lintage.lint.rules import code, docs, incremental, keys, naming, ownership, waivers
from lintage.model import Macro, Model, Seed, Snapshot

UNUSED_INCREMENTAL = f"{BUILT_IN}.generic.has_no_unused_is_incremental"
_STORED = ("table", "incremental")


@rule_filter
def is_table(model: Model) -> bool:
    """The model is stored: a table, or incremental."""
    return model.materialization in _STORED


@rule_filter
def _is_not_table(model: Model) -> bool:
    return model.materialization not in _STORED


is_table.__module__ = f"{BUILT_IN}.filters"

_ANY_TEXT: dict[str, Any] = {"placeholders": (), "min_length": 0}
_DECLARED: dict[str, Any] = _ANY_TEXT | {"declared_only": True}
_COLUMNS = _DECLARED | {"ephemeral": True}
_TABLES = "tables"

# dbt-score's name: our rule, what it judges, and the settings that are fixed for it.
_MAPPING: dict[str, tuple[RuleDefinition, Any, dict[str, Any]]] = {
    "generic.columns_have_description": (docs.columns_are_described, Model, _COLUMNS),
    "generic.has_description": (docs.has_description, Model, _ANY_TEXT),
    "generic.has_example_sql": (docs.has_example_query, Model, {}),
    "generic.has_no_unused_is_incremental": (
        incremental.only_incremental_models_filter,
        _TABLES,
        {"on_every_target": True},
    ),
    "generic.has_owner": (ownership.has_owner, Model, {}),
    "generic.has_uniqueness_test": (keys.key_is_tested, _TABLES, {"declared_only": True}),
    "generic.seed_columns_have_description": (docs.columns_are_described, Seed, _COLUMNS),
    "generic.seed_has_description": (docs.has_description, Seed, _ANY_TEXT),
    "generic.seed_has_owner": (ownership.has_owner, Seed, {}),
    "generic.single_column_uniqueness_at_column_level": (
        keys.single_uniqueness_test_is_on_its_column,
        _TABLES,
        {},
    ),
    "generic.single_pk_defined_at_column_level": (keys.single_key_is_on_its_column, _TABLES, {}),
    "generic.snapshot_has_strategy": (incremental.snapshot_has_strategy, Snapshot, {}),
    "generic.snapshot_has_unique_key": (incremental.snapshot_has_unique_key, Snapshot, {}),
    "generic.sql_has_reasonable_number_of_lines": (code.is_short, Model, {"all_lines": True}),
    "macros.macro_arguments_have_description": (
        docs.macro_arguments_are_described,
        Macro,
        _DECLARED,
    ),
    "macros.macro_has_description": (docs.has_description, Macro, _ANY_TEXT | {"all_macros": True}),
    "macros.macro_name_follows_naming_convention": (naming.macro_is_snake_case, Macro, {}),
}


def dbt_score() -> Preset:
    rules = {rule.name: rule for rule in standards()}
    # dbt-score skips views here. Reporting them as a hazard leaves a sound view's score as it was.
    stored = rules[UNUSED_INCREMENTAL]
    views = stored.replace(
        function=partial(_only_failures, stored.bind()),
        hazard=True,
        lenient=False,
        rule_filters=(_is_not_table,),
    )
    return Preset(
        rules=[*rules.values(), views, waivers.is_in_date, waivers.is_needed],
        filters=[is_table],
    )


def standards() -> list[RuleDefinition]:
    return [_standard(name, *mapped) for name, mapped in _MAPPING.items()]


def original(name: str) -> RuleDefinition | None:
    """Our rule behind one of dbt-score's names."""
    mapped = _MAPPING.get(name.removeprefix(f"{BUILT_IN}."))
    return mapped[0] if mapped else None


def _standard(
    name: str, ours: RuleDefinition, judged: Any, fixed: dict[str, Any]
) -> RuleDefinition:
    open_settings = {key: it for key, it in ours.signature.defaults.items() if key not in fixed}
    kinds = (Model if judged is _TABLES else judged,)
    return RuleDefinition(
        name=f"{BUILT_IN}.{name}",
        doc=ours.description,
        signature=msgspec.structs.replace(ours.signature, kinds=kinds, defaults=open_settings),
        function=ours.replace(settings=fixed).bind(),
        lenient=True,
        severity=Severity.LOW if ours is docs.has_example_query else Severity.MEDIUM,
        rule_filters=(is_table,) if judged is _TABLES else (),
    )


def _only_failures(function: Callable[..., Any], model: Model) -> Any:
    return function(model) or NOT_APPLICABLE
