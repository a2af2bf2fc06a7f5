"""Tracing one model: choosing the SQL that stands for it, and how far that can be trusted."""

from msgspec import Struct
from msgspec.structs import replace

from lintage.lineage.inputs import Parent
from lintage.model import Model, Project, Snapshot
from lintage.model.lineage import Lineage
from lintage.platforms.dbt.jinja.limits import TIMED_OUT
from lintage.platforms.dbt.templates import Templates


class Job(Struct, frozen=True):
    """What a worker needs in order to trace one model."""

    # The model's own relation, as `{{ this }}` names it.
    this: Parent
    parents: tuple[Parent, ...]
    compiled: str | None
    # The model's columns according to the catalog. Empty where that may not be used.
    catalog_names: tuple[str, ...]

    def catalog_agrees_with(self, lineage: Lineage) -> bool:
        """Whether the lineage has all the catalog's columns. If so, it owes the catalog nothing."""
        traced_names = {column.name.lower() for column in lineage.columns}
        return traced_names.issuperset(map(str.lower, self.catalog_names))


class Queries:
    def __init__(self, project: Project, templates: Templates) -> None:
        self._project = project
        self._templates = templates

    def trace(self, job: Job) -> Lineage:
        model = self._project.subjects[job.this.unique_id]
        assert isinstance(model, Model | Snapshot)
        if job.compiled:
            lineage = self._trace_compiled(model, job)
        else:
            lineage = self._trace_rendered(model, job)
        if model.config.get("materialized") != "incremental" or lineage.certainty == "unknown":
            return lineage
        # Both kinds of run must work, and compiled SQL may be of either kind.
        lineage = _with_reads_of(lineage, self._trace_rendered(model, job, incremental=True))
        if job.compiled:
            lineage = _with_reads_of(lineage, self._trace_rendered(model, job, incremental=False))
        # The query gives one run's rows, and the table keeps those of many.
        return replace(lineage, grain=None)

    def _trace_compiled(self, model: Model | Snapshot, job: Job) -> Lineage:
        lineage = self._trace_sql(job.compiled or "", job)
        if not lineage.is_complete or job.catalog_agrees_with(lineage):
            return lineage
        # Either the catalog is stale, or a macro got another answer from the warehouse.
        if doubt := self._templates.render(model, job.parents, job.this).doubt:
            return replace(lineage, certainty="approximate", reason=doubt, open=True, grain=None)
        return lineage

    def _trace_rendered(
        self, model: Model | Snapshot, job: Job, *, incremental: bool = False
    ) -> Lineage:
        rendered = self._templates.render(model, job.parents, job.this, incremental=incremental)
        if rendered.sql is None:
            return Lineage(certainty="unknown", reason=rendered.doubt, open=True)
        lineage = self._trace_sql(rendered.sql, job)
        if not rendered.doubt or lineage.certainty == "unknown":
            return lineage
        # This SQL may differ from dbt's, so the faults that were found in it are left out.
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

    def _trace_sql(self, sql: str, job: Job) -> Lineage:
        from lintage.lineage.tracer import trace

        # dbt leaves a file's BOM in the SQL.
        return trace(sql.replace("\ufeff", ""), self._project.adapter, job.parents, job.this)


def _with_reads_of(lineage: Lineage, other: Lineage) -> Lineage:
    """Add the columns that another form of the same query needs, and its doubts."""
    if other.reason == TIMED_OUT:
        lineage = replace(lineage, certainty="approximate", reason=TIMED_OUT)
    return replace(
        lineage,
        reads=tuple(dict.fromkeys(lineage.reads + other.reads)),
        missing=tuple(dict.fromkeys(lineage.missing + other.missing)),
        doubtful=lineage.doubtful or other.doubtful or other.certainty == "unknown",
    )
