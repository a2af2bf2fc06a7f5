"""The shape of the graph: what reads what, and how much."""

from collections.abc import Sequence
from typing import Literal

from lintage.lint import NOT_APPLICABLE, Outcome, RuleViolation, Severity, rule
from lintage.model import Dataset, Exposure, Model, Project, Seed, Snapshot, Source, Subject

Kinds = tuple[
    Literal["model", "source", "seed", "snapshot", "exposure", "semantic_model", "metric"], ...
]


@rule(severity=Severity.LOW, hazard=True, opt_in=True, in_code=True, kinds=[Model, Exposure])
def has_inputs(
    resource: Model | Snapshot | Exposure, project: Project, at_least: int = 1, of: Kinds = ()
) -> Outcome:
    """A model or exposure reads something. Otherwise it is cut off from the lineage.

    `of` counts only some kinds of input. A time spine is made from nothing, and is left out.
    """
    if isinstance(resource, Dataset) and resource.missing_inputs:
        return NOT_APPLICABLE
    count = len(_of_kinds(resource.parents, of))
    if count < at_least:
        if resource.unique_id in project.unread.inputs:
            return NOT_APPLICABLE
        if resource.name == "metricflow_time_spine" or resource.raw.get("time_spine"):
            return NOT_APPLICABLE
        found = f"only {count} of {at_least}" if count else "no"
        advice = resource.platform.how_to_add_input
        return RuleViolation(f"It has {found} {_plural(of, 'input')}. {advice}.")


@rule(severity=Severity.LOW, hazard=True, opt_in=True, in_code=True, kinds=[Model])
def has_few_inputs(
    resource: Model | Snapshot | Exposure, at_most: int = 10, of: Kinds = ()
) -> Outcome:
    """A model reads few enough datasets to be understood. `of` counts only some kinds."""
    count = len(_of_kinds(resource.parents, of))
    if count > at_most:
        return RuleViolation(
            f"It has {count} {_plural(of, 'input')}, over the limit of {at_most}. Split it."
        )


@rule(severity=Severity.LOW, hazard=True, opt_in=True, kinds=[Source, Seed])
def is_read(dataset: Dataset, project: Project, at_least: int = 1, by: Kinds = ()) -> Outcome:
    """Something reads a source or seed. One that nothing reads is upkeep for no gain.

    `by` counts only some kinds of reader, such as exposures. Otherwise a test of another dataset
    counts too, as a seed of expected rows has.
    """
    if by == ("exposure",) and not dataset.platform.has_exposures:
        return NOT_APPLICABLE
    readers = project.readers[dataset]
    if by:
        readers = _of_kinds(readers, by)
    else:
        own_tests = {test for test in dataset.all_tests if len(test.parents) == 1}
        readers = [reader for reader in readers if reader not in own_tests]
    if len(readers) < at_least:
        if dataset.name in project.unread.words:
            return NOT_APPLICABLE
        found = f"only {len(readers)} of {at_least}" if readers else "no"
        advice = "Declare one" if by == ("exposure",) else "Use it, or remove it"
        return RuleViolation(f"It has {found} {_plural(by, 'reader')}. {advice}.")


@rule(severity=Severity.LOW, hazard=True, opt_in=True, kinds=[Model])
def has_few_readers(
    dataset: Dataset, at_most: int = 20, by: Kinds = ("model",), leaves_only: bool = False
) -> Outcome:
    """A dataset has few direct readers. Many suggest that they each repeat some logic.

    `leaves_only` counts just the readers that no dataset or exposure reads in turn.
    """
    readers = _of_kinds(dataset.children, by)
    if leaves_only:
        readers = [reader for reader in readers if not reader.get("children")]
    if len(readers) > at_most:
        return RuleViolation(
            f"It has {len(readers)} {_plural(by, 'reader')}, over the limit of {at_most}. "
            "Put what they share in one model."
        )


@rule(hazard=True, opt_in=True, in_code=True, requires=["allow deny deny_kinds"], kinds=[Model])
def inputs_are_allowed(
    resource: Model | Snapshot | Exposure,
    project: Project,
    allow: tuple[str, ...] = (),
    deny: tuple[str, ...] = (),
    deny_kinds: Kinds = (),
    of: Kinds = (),
) -> Outcome:
    """A model reads only what the selectors in `allow` pick, and nothing in `deny`.

    `of` judges only some kinds of input.
    """
    from lintage.model.selection import Picks

    picks = project.derived(Picks)
    allowed = picks[allow] if allow else None
    denied = picks[deny] if deny else ()
    findings = []
    for parent in _of_kinds(resource.parents, of):
        kind = parent.resource_type
        is_allowed = allowed is None or parent in allowed
        if not is_allowed or parent in denied or kind in deny_kinds:
            message = f"It may not read the {kind} '{parent.display_name}'. Read something else."
            findings.append(RuleViolation(message, key=parent.unique_id))
    return findings


@rule(hazard=True, opt_in=True, in_code=True)
def sources_enter_by_staging(model: Model) -> Outcome:
    """Only the first layer, or a staging one, reads sources. Each is then cleaned in one place."""
    layer = model.layer
    if not (layer and layer.order) or layer.staging:
        return NOT_APPLICABLE
    return [
        RuleViolation(
            f"It is in {layer.name} and reads the source '{parent.display_name}'. Stage that.",
            key=parent.unique_id,
        )
        for parent in model.parents
        if isinstance(parent, Source)
    ]


@rule(severity=Severity.LOW, hazard=True, opt_in=True, in_code=True)
def staging_reads_no_staging(model: Model) -> Outcome:
    """A staging model reads no other, but for one named `base_*` or `*_tmp` that prepares it."""
    layer = model.layer
    if not (layer and (layer.staging or layer.name == "staging")):
        return NOT_APPLICABLE
    return [
        RuleViolation(
            f"It reads '{parent.display_name}', which is staging too. Move it to the next layer.",
            key=parent.unique_id,
        )
        for parent in model.parents
        if isinstance(parent, Model) and parent.layer == layer
        if not (parent.name.startswith("base_") or parent.name.endswith(("_tmp", "_base")))
    ]


@rule(severity=Severity.LOW, hazard=True, opt_in=True, in_code=True)
def sources_are_not_mixed(model: Model) -> Outcome:
    """A model reads sources or models, not both. A source in a later join skips its cleaning."""
    sources = _of_kinds(model.parents, ("source",))
    models = _of_kinds(model.parents, ("model",))
    if sources and models:
        return RuleViolation(
            f"It reads the source '{sources[0].display_name}' beside the model "
            f"'{models[0].display_name}'. Stage the source."
        )


@rule(severity=Severity.LOW, hazard=True, opt_in=True, in_code=True)
def does_not_rejoin(model: Model, sole_reader_only: bool = True) -> Outcome:
    """A model does not read both a dataset and a step that was made from it.

    The step could be part of the model, unless others read it too.
    """
    inputs = set(model.parents)
    findings = []
    for step in model.parents:
        if not isinstance(step, Model) or (sole_reader_only and len(step.children) != 1):
            continue
        if shared := next((parent for parent in step.parents if parent in inputs), None):
            message = (
                f"It reads '{shared.display_name}', and also '{step.display_name}', which is made "
                "from that. Fold the step in, or have it pass on what is needed."
            )
            findings.append(RuleViolation(message, key=step.unique_id))
    return findings


def _of_kinds(subjects: Sequence[Subject], kinds: Sequence[str]) -> list[Subject]:
    """The subjects of these kinds, or all of them if no kind is given."""
    return [subject for subject in subjects if not kinds or subject.resource_type in kinds]


def _plural(kinds: Kinds, noun: str) -> str:
    """Words such as "model or seed inputs". More than two kinds are not spelled out."""
    if not kinds or len(kinds) > 2:
        return f"{noun}s"
    return f"{' or '.join(kinds)} {noun}s"
