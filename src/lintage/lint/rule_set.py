"""Gathering the rules for a run: a preset's, the team's own, and the settings for both."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from importlib import import_module

from msgspec import Struct

import lintage.lint.dbt_score as compat
from lintage.errors import BadSetting, LintageError, unknown
from lintage.lint import RuleDefinition
from lintage.lint.configure import Preset, configure
from lintage.lint.discovery import Found, exists, importing_from, load_namespaces
from lintage.lint.rule import AnyRule, definition_of
from lintage.lint.rules import catalogue
from lintage.platforms.inputs import locate
from lintage.settings.definition import texts
from lintage.workspace.workspace import StrPath, Workspace

PRESETS = {
    **{name: ("lintage.lint.rules.presets", name) for name in ("minimal", "recommended", "strict")},
    "dbt-project-evaluator": ("lintage.lint.peers", "project_evaluator"),
    compat.TOOL: ("lintage.lint.dbt_score.preset", "dbt_score"),
}
_PRESET_SETTINGS = ("show", "format", "project_score_over", "places", "codeowners", "skip_helpers")
_DEFAULT_NAMESPACES = ("lintage_rules", compat.RULES_MODULE)


class RuleSet(Struct):
    active: list[RuleDefinition]
    offered: list[RuleDefinition]
    # Those of the rules on offer and of the settings' own, whether or not they are on.
    names: list[str]

    @property
    def idle(self) -> list[RuleDefinition]:
        """Rules that could be turned on."""
        on = {rule.name for rule in self.active}
        return [rule for rule in (*self.offered, *catalogue().values()) if rule.name not in on]


@contextmanager
def loaded_rules(
    workspace: Workspace,
    preset: str | None = None,
    given: Iterable[AnyRule] = (),
    only: Sequence[str] = (),
) -> Iterator[RuleSet]:
    """The team's modules stay importable inside the block, for rules that import as they run."""
    stated = workspace.settings.rule_namespaces
    with importing_from(workspace.folders, [*_DEFAULT_NAMESPACES, *stated]) as provide:
        defaults = _DEFAULT_NAMESPACES if workspace.settings.default_namespaces else ()
        namespaces = [
            name
            for name in (*defaults, *stated)
            if not compat.is_built_in(name) and (name not in _DEFAULT_NAMESPACES or exists(name))
        ]
        chosen = _choose_preset(workspace, preset, compat.RULES_MODULE in namespaces)
        found = Found()
        if namespaces:
            from lintage.lint.dbt_score.modules import stand_ins

            provide(stand_ins())
            found = load_namespaces(namespaces, workspace.folders)
        extra = {rule.name: rule for rule in map(definition_of, given)}
        offered = [
            rule for rule in (*chosen.rules, *found.rules.values()) if rule.name not in extra
        ]
        offered += [rule.replace(opt_in=False) for rule in extra.values()]
        filters = {each.name: each for each in chosen.filters} | found.filters
        with workspace.blaming_settings():
            active = configure(offered, filters, workspace.settings, catalogue, only)
        try:
            yield RuleSet(
                active, offered, [*(it.name for it in offered), *workspace.settings.rules]
            )
        except BadSetting:
            with workspace.blaming_settings():
                raise


def _choose_preset(workspace: Workspace, asked: str | None, has_dbt_score_rules: bool) -> Preset:
    """Load the preset, and fill in the settings that were left to it."""
    settings, file = workspace.settings, workspace.file
    named = (*settings.rule_namespaces, *settings.disabled_rules)
    from_dbt_score = has_dbt_score_rules or any(name.startswith(compat.BUILT_IN) for name in named)
    implied = compat.TOOL if from_dbt_score and file is None else "recommended"
    name = asked or settings.preset or implied
    if name not in PRESETS:
        with nullcontext() if asked else workspace.blaming_settings():
            raise LintageError(unknown("preset", name, PRESETS))
    if settings.preset == compat.TOOL:
        from lintage.lint.dbt_score.settings import fit_to_preset

        settings = fit_to_preset(settings, name, from_table=bool(file and file.tool == compat.TOOL))
    module, function = PRESETS[name]
    preset: Preset = getattr(import_module(module), function)()
    left_open = (key for key in _PRESET_SETTINGS if getattr(settings, key) in (None, ()))
    workspace.settings = settings.replace(
        preset=name, **{key: getattr(preset, key) for key in left_open}
    )
    return preset


def list_rules(
    *,
    config: StrPath | None = None,
    preset: str | None = None,
    namespaces: Iterable[str] = (),
    disabled_rules: Iterable[str] = (),
) -> RuleSet:
    """The rules that a run from the working directory would use. It needs no project."""
    try:
        found = locate(None)
    except LintageError:
        found = None
    workspace = Workspace.for_settings(found, config)
    workspace.override(rule_namespaces=texts(namespaces), disabled_rules=texts(disabled_rules))
    with loaded_rules(workspace, preset) as rules:
        return rules
