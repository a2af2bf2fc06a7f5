"""Tracing one model: choosing the SQL that stands for it, and how far that can be trusted."""

from msgspec import Struct
from msgspec.structs import replace

from lintage.lineage.inputs import Parent
from lintage.model import Model, Project, Snapshot
from lintage.model.lineage import Lineage
from lintage.platforms.dbt.jinja.limits import TIMED_OUT
from lintage.platforms.dbt.templates import Templates


class Job(Struct, frozen=True):
    own: Parent
    parents: tuple[Parent, ...]
    compiled: str | None
    # The names in the catalog, where it may be used.
    built: tuple[str, ...]

    def agrees_with(self, lineage: Lineage) -> bool:
        """Whether the catalog casts no doubt on it, and so had no part in it."""
        return {it.name.lower() for it in lineage.columns}.issuperset(map(str.lower, self.built))


class Queries:
    def __init__(self, project: Project, templates: Templates) -> None:
        self._project = project
        self._templates = templates

    def trace(self, job: Job) -> Lineage:
        model = self._project.subjects[job.own.unique_id]
        assert isinstance(model, Model | Snapshot)
        lineage = self._compiled(model, job) if job.compiled else self._rendered(model, job)
        if model.config.get("materialized") != "incremental" or lineage.certainty == "unknown":
            return lineage
        # Both kinds of run must work, and compiled SQL may be of either kind.
        for incremental in (True, False) if job.compiled else (True,):
            lineage = _also_needing(lineage, self._rendered(model, job, incremental=incremental))
        # The query gives one run's rows, and the table keeps those of many.
        return replace(lineage, grain=None)

    def _compiled(self, model: Model | Snapshot, job: Job) -> Lineage:
        lineage = self._traced(job.compiled or "", job)
        if not lineage.is_complete or job.agrees_with(lineage):
            return lineage
        # Either the catalog is stale, or a macro got another answer from the warehouse.
        if doubt := self._templates.render(model, job.parents, job.own).doubt:
            return replace(lineage, certainty="approximate", reason=doubt, open=True, grain=None)
        return lineage

    def _rendered(self, model: Model | Snapshot, job: Job, *, incremental: bool = False) -> Lineage:
        rendered = self._templates.render(model, job.parents, job.own, incremental=incremental)
        if rendered.sql is None:
            return Lineage(certainty="unknown", reason=rendered.doubt, open=True)
        lineage = self._traced(rendered.sql, job)
        if not rendered.doubt or lineage.certainty == "unknown":
            return lineage
        # What may not be dbt's SQL proves no fault.
        return Lineage(
            certainty="approximate",
            reason=rendered.doubt,
            doubtful=True,
            columns=lineage.columns,
            open=lineage.open,
            reads=lineage.reads,
            stars=lineage.stars,
            positional=lineage.positional,
        )

    def _traced(self, sql: str, job: Job) -> Lineage:
        from lintage.lineage.tracer import trace

        # dbt leaves a file's BOM in the SQL.
        return trace(sql.replace("\ufeff", ""), self._project.adapter, job.parents, job.own)


def _also_needing(lineage: Lineage, other: Lineage) -> Lineage:
    if other.reason == TIMED_OUT:
        lineage = replace(lineage, certainty="approximate", reason=TIMED_OUT)
    return replace(
        lineage,
        reads=tuple(dict.fromkeys(lineage.reads + other.reads)),
        missing=tuple(dict.fromkeys(lineage.missing + other.missing)),
        doubtful=lineage.doubtful or other.doubtful or other.certainty == "unknown",
    )
