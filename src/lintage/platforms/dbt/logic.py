"""Which models of a dbt project may give other data than in an earlier state, and why."""

import ast
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from lintage.lineage.inputs import Parent
from lintage.lineage.workers import Workers
from lintage.model import Dataset, Model, Project, Snapshot
from lintage.model.jinja import without_comments
from lintage.model.lineage import LogicChange
from lintage.platforms.dbt.alternatives import alternatives
from lintage.platforms.dbt.jinja.inputs import Rendered
from lintage.platforms.dbt.lineage import as_parent
from lintage.platforms.dbt.outside_sql import changes_outside_sql
from lintage.platforms.dbt.surroundings import Surroundings, surroundings_of
from lintage.platforms.dbt.templates import Templates

_TARGET_NAMES = ("name", "target_name")


class _State:
    """One side of a comparison, which has been traced."""

    def __init__(self, project: Project, surroundings: Surroundings) -> None:
        self.project = project
        self._surroundings = surroundings

    @cached_property
    def templates(self) -> Templates:
        return Templates(self.project, self._surroundings, with_stand_ins=True)

    @cached_property
    def on_any_target(self) -> Templates:
        """Here the target's name is not known, so that each that a template tests for is tried."""
        target = {
            key: value
            for key, value in self._surroundings.target.items()
            if key not in _TARGET_NAMES
        }
        surroundings = replace(self._surroundings, target=target)
        return Templates(self.project, surroundings, with_stand_ins=True)


def logic_changes_between(base: Project, head: Project) -> dict[str, list[LogicChange]]:
    around_base, around_head = surroundings_of(base), surroundings_of(head)
    before = _State(base, around_base.completed_by(around_head))
    after = _State(head, around_head.completed_by(around_base))

    def compare(unique_id: str) -> list[LogicChange]:
        return _compare(_Model(before, unique_id), _Model(after, unique_id))

    suspects = [
        unique_id
        for unique_id, model in head.subjects.items()
        if isinstance(model, Model | Snapshot)
        and model.lineage
        and isinstance(old := base.subjects.get(unique_id), Model | Snapshot)
        and _inputs(old) != _inputs(model)
    ]
    with Workers(compare) as workers:
        found = zip(suspects, workers.map(suspects), strict=True)
        in_sql = {unique_id: changes for unique_id, changes in found if changes}
    for unique_id, changes in changes_outside_sql(base, head).items():
        in_sql.setdefault(unique_id, []).extend(changes)
    return in_sql


def _inputs(model: Model | Snapshot) -> object:
    """What its query is made from. Where this is the same, so is the query."""
    parents = [
        (parent.unique_id, parent.lineage and [column.name for column in parent.lineage.columns])
        for parent in model.parents
        if isinstance(parent, Dataset)
    ]
    fingerprint = model.lineage and model.lineage.fingerprint
    return model.raw_code, model.get("materialization"), fingerprint, parents


class _Model:
    def __init__(self, state: _State, unique_id: str) -> None:
        model = state.project.subjects[unique_id]
        assert isinstance(model, Model | Snapshot)
        self.model = model
        self.state = state
        self.this = as_parent(model, None)
        self.parents: list[Parent] = [
            as_parent(parent, parent.lineage)
            for parent in model.parents
            if isinstance(parent, Dataset)
        ]

    def render(
        self, templates: Templates, trying: Mapping[str, Any], *, incremental: bool
    ) -> Rendered:
        is_incremental = incremental and self.model.get("materialization") == "incremental"
        return templates.render(
            self.model, self.parents, self.this, trying, incremental=is_incremental
        )

    def code_and_facts(self) -> object:
        """Its code, and the macros and vars that rendering has read, without comments or layout."""
        facts = self.state.templates.facts
        texts = facts.definitions_used() | {"": self.model.raw_code or ""}
        return {name: without_comments(text).split() for name, text in texts.items()}


def _compare(old: _Model, new: _Model) -> list[LogicChange]:
    if "python" in (old.model.language, new.model.language):
        same = _python_tree(old.model.raw_code) == _python_tree(new.model.raw_code)
        return [] if same else [LogicChange(None, reason="its Python changed")]
    from lintage.lineage.logic import Version, logic_changes

    def version(side: _Model, rendered: Rendered) -> Version:
        sql = (rendered.sql or "").replace("\ufeff", "")
        return Version(sql, [*side.parents, *rendered.placed], side.this)

    for side in (old, new):
        side.state.templates.facts.used = set()
    changes: dict[str | None, LogicChange] = {}
    compared = set()
    doubt = None
    for reason, before, after in _renderings(old, new):
        if not reason:
            doubt = doubt or after.doubt or before.doubt
        if (before.sql, after.sql) not in compared:
            compared.add((before.sql, after.sql))
            adapter = new.state.project.adapter
            for change in logic_changes(version(old, before), version(new, after), adapter):
                changes.setdefault(change.column, replace(change, reason=reason))
    # What was rendered may leave out the very part that was edited.
    if doubt and old.code_and_facts() != new.code_and_facts():
        changes.setdefault(None, LogicChange(None, reason=f"its code changed, and {doubt}"))
    return list(changes.values())


def _renderings(old: _Model, new: _Model) -> Iterator[tuple[str | None, Rendered, Rendered]]:
    """Both versions in each form that they can take. With each, when it applies, if not now."""
    is_incremental = "incremental" in (side.model.get("materialization") for side in (old, new))
    for incremental in (False, True) if is_incremental else (False,):
        before, after = (
            side.render(side.state.templates, {}, incremental=incremental) for side in (old, new)
        )
        yield None, before, after
        reads_target = any("target" in side.state.templates.facts.used for side in (old, new))
        if reads_target or before.guesses or after.guesses:
            for before, after in _other_renderings(old, new, incremental=incremental):
                yield "on another target, or with other variables", before, after


def _other_renderings(
    old: _Model, new: _Model, *, incremental: bool
) -> Iterator[tuple[Rendered, Rendered]]:
    pairs: list[tuple[Rendered, Rendered]] = []

    def render_both(trying: Mapping[str, Any]) -> Rendered:
        before, after = (
            side.render(side.state.on_any_target, trying, incremental=incremental)
            for side in (old, new)
        )
        pairs.append((before, after))
        return replace(after, guesses=before.guesses + after.guesses)

    for _ in alternatives(render_both({}), render_both):
        pass
    return iter(pairs)


def _python_tree(code: str | None) -> str | None:
    try:
        return ast.dump(ast.parse(code or ""))
    except (SyntaxError, ValueError, RecursionError):
        return code
