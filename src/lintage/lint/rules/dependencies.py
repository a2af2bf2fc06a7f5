"""What each dataset reads, and whether that can carry it."""

from collections.abc import Sequence

from lintage.lint import NOT_APPLICABLE, Outcome, RuleViolation
from lintage.lint.rules.health import broken, doubtful
from lintage.model import Dataset, Model, Project, Seed, Snapshot, Source, Subject
from lintage.model.graph import components, steps_from
from lintage.model.layers import PASSTHROUGH
from lintage.model.loading import MERGES

# In a larger tangle, finding each member's own shortest way round would take quadratic time.
_LARGEST_TRACED = 40
_STEPS_SHOWN = 8


@broken
def has_no_cycle(dataset: Model | Snapshot, project: Project) -> Outcome:
    """A dataset does not depend on itself. Nothing in a cycle can be loaded first."""
    if path := project.derived(_cycles).get(dataset):
        return RuleViolation(f"It is in a cycle: {' -> '.join(path)}. Remove one of these inputs.")


@doubtful
def follows_layer_order(model: Model, staging_only: bool = False) -> Outcome:
    """A dataset reads its own layer or earlier ones. Layers of other packages do not count.

    `staging_only` judges just the staging layer.
    """
    layer = model.layer
    if layer is None or (order := layer.order) is None:
        return NOT_APPLICABLE
    if staging_only and not (layer.staging or layer.name == "staging"):
        return NOT_APPLICABLE
    return [
        RuleViolation(
            f"It is in {layer.name} and reads '{parent.display_name}' from {later.name}, against "
            "the layer order. Read from further upstream.",
            key=parent.unique_id,
        )
        for parent in model.parents
        if isinstance(parent, Dataset)
        and (later := parent.layer)
        and (later.order or 0) > order
        and parent.package_name == model.package_name
    ]


@broken
def append_reads_only_new_rows(model: Model) -> Outcome:
    """An append with no filter does not read a table that is reloaded in full.

    Each run would add all of that table's rows again.
    """
    load = model.load
    if load.strategy != "append" or load.ignored or load.filters is not False:
        return NOT_APPLICABLE
    return [
        RuleViolation(
            f"It appends all of '{parent.display_name}', which is reloaded in full, so each run "
            "repeats every row. Filter it, or merge.",
            key=parent.unique_id,
        )
        for parent in model.parents
        if _is_reloaded(parent)
    ]


@doubtful
def merge_source_is_incremental(model: Model) -> Outcome:
    """The source that a merge takes its changes from is itself incremental."""
    source = model.load.incremental_source
    if model.load.strategy not in MERGES or not (source and source.increment):
        return NOT_APPLICABLE
    if not source.increment.enabled:
        return RuleViolation(
            f"It merges from '{source.display_name}', which is not incremental. "
            "Make the source incremental, or load in full."
        )


@broken
def merge_upstream_is_loaded(model: Model, project: Project) -> Outcome:
    """A merge does not read a passthrough, even through views. The loader skips a passthrough."""
    if model.load.strategy not in MERGES or model.load.ignored:
        return NOT_APPLICABLE
    shown = project.derived(_passthroughs_shown)
    return [
        RuleViolation(
            f"It merges from '{skipped.name}', a passthrough that is never loaded. Store that.",
            key=skipped.unique_id,
        )
        for skipped in dict.fromkeys(shown[it] for it in model.parents if it in shown)
    ]


@broken
def upstream_exists(dataset: Model | Snapshot) -> Outcome:
    """Everything that a dataset reads exists and is enabled, and it reads what it must."""
    if dataset.missing_inputs:
        return [
            RuleViolation(f"It reads '{name}', which is missing or disabled. Restore it.", key=name)
            for name in dataset.missing_inputs
        ]
    if isinstance(dataset, Model) and not dataset.parents and _needs_input(dataset):
        if links := ", ".join(f"'{it.dataset.display_name}'" for it in dataset.inputs or ()):
            return RuleViolation(
                f"It has no active input: the link to {links} is inactive. Reactivate it."
            )
        return RuleViolation("It has no input, so its upstream is missing. Add one.")


@broken
def upstream_is_active(model: Model) -> Outcome:
    """A model reads only datasets that are still being loaded.

    An inactive input stops changing, so the model goes stale with no load failing.
    """
    source = model.load.incremental_source if model.load.is_incremental else None
    read = [*model.parents, source] if source and source not in model.parents else model.parents
    return [
        RuleViolation(
            f"It reads '{parent.display_name}', which is inactive. Reactivate or drop that.",
            key=parent.unique_id,
        )
        for parent in read
        if isinstance(parent, Dataset) and not parent.active
    ] or None


def _needs_input(model: Model) -> bool:
    generated = not model.hand_written and model.materialization != PASSTHROUGH
    return (model.platform.models_need_input and generated) or bool(model.inputs)


def _is_reloaded(subject: Subject) -> bool:
    if isinstance(subject, Source):
        return subject.increment is not None and not subject.increment.enabled
    if isinstance(subject, Model):
        return subject.materialization == "table" and not subject.load.is_incremental
    return isinstance(subject, Seed)


def _passthroughs_shown(project: Project) -> dict[Subject, Subject]:
    """Each passthrough, and each view that leads to one, with that passthrough."""
    models = (it for it in project.subjects.values() if isinstance(it, Model))
    shown: dict[Subject, Subject] = {it: it for it in models if it.materialization == PASSTHROUGH}
    queue = list(shown)
    for subject in queue:
        for reader in project.readers[subject]:
            if (
                isinstance(reader, Model)
                and reader.materialization == "view"
                and reader not in shown
            ):
                shown[reader] = shown[subject]
                queue.append(reader)
    return shown


def _load_order_inputs(subject: Subject) -> Sequence[Subject]:
    """An inactive link is not read, but still decides the order of loads."""
    if isinstance(subject, Model) and subject.inputs is not None:
        return [each.dataset for each in subject.inputs]
    return subject.parents


def _may_be_in_cycles(project: Project) -> list[Subject]:
    """Most graphs have none, and peeling off what can be loaded is the quickest way to see that."""
    waiting = {it: len(it.parents) for it in project.subjects.values() if isinstance(it, Dataset)}
    if any(getattr(it, "inputs", None) for it in waiting):
        return list(waiting)
    loadable = [it for it, count in waiting.items() if not count]
    for dataset in loadable:
        for child in dataset.children:
            if isinstance(child, Dataset):
                waiting[child] -= 1
                if not waiting[child]:
                    loadable.append(child)
    return [it for it, count in waiting.items() if count]


def _cycles(project: Project) -> dict[Subject, list[str]]:
    """For each member of a cycle, the names along a way round, each reading the next."""
    paths: dict[Subject, list[str]] = {}
    for group in components(_may_be_in_cycles(project), _load_order_inputs):
        if len(group) == 1 and group[0] not in _load_order_inputs(group[0]):
            continue
        readers: dict[Subject, list[Subject]] = {member: [] for member in group}
        for member in group:
            for parent in _load_order_inputs(member):
                if parent in readers:
                    readers[parent].append(member)
        shared = steps_from(group[0], readers.__getitem__)
        for member in group:
            traced = len(group) <= _LARGEST_TRACED
            onward = steps_from(member, readers.__getitem__) if traced else shared
            walk = {member: None}
            step = onward[member]
            while step not in walk and (traced or len(walk) < _STEPS_SHOWN):
                walk[step], step = None, onward[step]
            gap = [] if step is member else ["..."]
            paths[member] = [*(each.display_name for each in walk), *gap, member.display_name]
    return paths
