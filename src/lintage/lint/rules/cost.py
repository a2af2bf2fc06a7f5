"""What is slow or dear to build and to query."""

from collections.abc import Callable
from functools import cache, partial

from lintage.lint import NOT_APPLICABLE, Outcome, RuleViolation, Severity, rule
from lintage.model import Exposure, Model, Project, Seed, Snapshot, Source, Subject
from lintage.model.graph import components

_UNSTORED = ("view", "ephemeral")
_GB = 1000**3


@rule(severity=Severity.LOW, hazard=True, opt_in=True, in_code=True)
def view_chain_is_short(
    model: Model, project: Project, at_most: int = 4, unstored: tuple[str, ...] = _UNSTORED
) -> Outcome:
    """A model reads no long chain of views, which it would have to work through on every run.

    A chain is reported once, on the first model for which it is too long.
    `unstored` are the materializations that count as views.
    """
    depths = project.derived(_cached_view_depths)(unstored)
    too_long = at_most + 1
    for parent in model.parents:
        if depths.get(parent) != too_long:
            continue
        # A still longer chain has been reported further upstream.
        longest = max(depths.get(other, 0) for other in model.parents)
        if longest == too_long:
            return RuleViolation(
                f"It reads {too_long} views in a row, ending in '{parent.display_name}'. "
                f"The limit is {at_most}. Store one of them."
            )


@rule(severity=Severity.LOW, hazard=True, opt_in=True, in_code=True)
def reused_model_is_stored(
    model: Model,
    max_readers: int = 5,
    unstored: tuple[str, ...] = _UNSTORED,
    thin_views: bool = True,
) -> Outcome:
    """A model that many others read is a table, so that its query runs once.

    A view that only presents one source or table is cheap, and `thin_views` leaves it alone.
    `unstored` are the materializations that count as views.
    """
    if model.materialization not in unstored:
        return NOT_APPLICABLE
    parents = model.parents
    if thin_views and len(parents) == 1 and not _is_materialized_as(parents[0], unstored):
        return None
    readers = sum(isinstance(child, Model | Snapshot) for child in model.children)
    if readers > max_readers:
        return RuleViolation(
            f"It is a {model.materialization} that {readers} models read. Make it a table."
        )


@rule(severity=Severity.LOW, hazard=True, opt_in=True)
def exposure_reads_tables(
    exposure: Exposure, sources: bool = False, unstored: tuple[str, ...] = _UNSTORED
) -> Outcome:
    """An exposure reads stored tables, so that people do not wait on views.

    `sources` lets it read sources directly. `unstored` are the materializations that it may not.
    """
    return [
        RuleViolation(
            f"It reads '{parent.display_name}', a "
            f"{parent.get('materialization') or 'source'}. Read a table.",
            key=parent.unique_id,
        )
        for parent in exposure.parents
        if _is_materialized_as(parent, unstored) or (isinstance(parent, Source) and not sources)
    ]


@rule(severity=Severity.LOW, hazard=True, opt_in=True, needs="catalog")
def seed_is_small(seed: Seed, max_bytes: int = 1_000_000, max_rows: int = 10_000) -> Outcome:
    """A seed is small. dbt loads large ones slowly, and they swell the repository.

    It applies where the catalog has the table's size, as on Snowflake, BigQuery and Redshift.
    """
    table = seed.origin.catalog_table(seed.unique_id)
    if table is None or (table.bytes is None and table.rows is None):
        return NOT_APPLICABLE
    sizes = (("bytes", table.bytes, max_bytes), ("rows", table.rows, max_rows))
    return [
        RuleViolation(f"It has {size:,} {unit}, over {limit:,}. Load it as a source.", key=unit)
        for unit, size, limit in sizes
        if size and size > limit
    ]


@rule(
    hazard=True,
    opt_in=True,
    in_code=True,
    needs="run_results",
    requires=["max_seconds max_gigabytes"],
    kinds=[Model, Snapshot, Seed],
)
def run_is_within_limits(
    subject: Subject, max_seconds: float | None = None, max_gigabytes: float | None = None
) -> Outcome:
    """In the last run, a node took no more time, and billed no more data, than the team allows."""
    run = subject.origin.last_run(subject.unique_id)
    if run is None:
        return NOT_APPLICABLE
    gigabytes = None if run.bytes_billed is None else run.bytes_billed / _GB
    findings = []
    judged = False
    for unit, used, limit in (("s", run.seconds, max_seconds), ("GB", gigabytes, max_gigabytes)):
        if used is None or limit is None:
            continue
        judged = True
        if used > limit:
            message = f"It took {used:,.2f} {unit}, over the limit of {limit:g}."
            findings.append(RuleViolation(message, key=unit))
    return findings if judged else NOT_APPLICABLE


@rule(severity=Severity.LOW, hazard=True, opt_in=True, in_code=True)
def schema_change_is_stated(model: Model) -> Outcome:
    """An incremental model says what to do when its columns change.

    By default dbt ignores a new column, which then never reaches the table.
    """
    if model.materialization != "incremental":
        return NOT_APPLICABLE
    if not (setting := model.config.get("on_schema_change")):
        return NOT_APPLICABLE
    # "ignore" is also dbt's default, so only what was written shows whether it was chosen.
    written = model.origin.stated_config(model.unique_id)
    if setting == "ignore" and "on_schema_change" not in f"{written}{model.raw_code}":
        return RuleViolation("It does not set on_schema_change. Try append_new_columns, or fail.")


def _is_materialized_as(subject: Subject, materializations: tuple[str, ...]) -> bool:
    return isinstance(subject, Model) and subject.materialization in materializations


def _cached_view_depths(project: Project) -> Callable[[tuple[str, ...]], dict[Subject, int]]:
    """`_view_depths` for this project, worked out once for each value of `unstored`."""
    return cache(partial(_view_depths, project))


def _view_depths(project: Project, unstored: tuple[str, ...]) -> dict[Subject, int]:
    """For each view, the longest run of views that ends in it."""
    depths: dict[Subject, int] = {}
    is_view = partial(_is_materialized_as, materializations=unstored)
    views = filter(is_view, project.subjects.values())
    for group in components(views, lambda view: filter(is_view, view.parents)):
        for view in group:
            depths[view] = 1 + max((depths.get(parent, 0) for parent in view.parents), default=0)
    return depths
