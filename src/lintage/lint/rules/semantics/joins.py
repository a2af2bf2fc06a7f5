"""Inputs, the joins between them, and the columns that they feed."""

from lintage.lint import NOT_APPLICABLE, Outcome, RuleViolation
from lintage.lint.rules.health import broken, doubtful
from lintage.model import Input, Join, Model


@doubtful
def enrichment_has_primary(model: Model) -> Outcome:
    """In business and serving layers, an enrichment has a primary input to enrich."""
    roles = {each.role for each in _designed_inputs(model)}
    # An input with no role may be the primary one.
    if "enrichment" not in roles or None in roles:
        return NOT_APPLICABLE
    if "primary" not in roles:
        return RuleViolation("It has enrichment inputs but no primary input. Mark the main one.")


@broken
def enrichment_keeps_primary_rows(model: Model) -> Outcome:
    """An enrichment is joined so that primary rows with no match survive."""
    if not (joins := _joins(model)):
        return NOT_APPLICABLE
    findings = []
    for join in joins:
        if join.right.role == "enrichment" and join.type in ("inner", "right"):
            added = join.right
        elif (join.left.role, join.right.role) == ("enrichment", "primary") and join.type in (
            "inner",
            "left",
        ):
            added = join.left
        else:
            continue
        message = (
            f"The {join.type} join to the enrichment '{added.dataset.display_name}' drops primary "
            "rows that have no match. Left-join it to the primary input."
        )
        findings.append(RuleViolation(message, key=added.dataset.unique_id))
    return findings


@broken
def inputs_are_joined(model: Model) -> Outcome:
    """Joins form one chain that reaches every input. Each starts from an input already joined."""
    if (joins := _joins(model)) is None:
        return NOT_APPLICABLE
    inputs = _joinable(model)
    if not joins:
        return RuleViolation(
            f"It has {len(inputs)} inputs and no join between them. Add the joins."
        )
    findings, reached = [], {joins[0].left}
    for join in joins:
        if join.left not in reached:
            message = (
                f"The join of {_sides(join)} is disconnected: it starts from an input that is "
                "not yet joined. Swap its sides, or reorder the joins."
            )
            findings.append(RuleViolation(message, key=join.left.dataset.unique_id))
        reached |= {join.left, join.right}
    return findings + [
        RuleViolation(
            f"The input '{each.dataset.display_name}' is in no join. Join it, or remove it.",
            key=each.dataset.unique_id,
        )
        for each in inputs
        if each not in reached
    ]


@broken
def joins_have_predicates(model: Model) -> Outcome:
    """A cross join has no predicate, and every other join has one."""
    if not (joins := _joins(model)):
        return NOT_APPLICABLE
    return [
        RuleViolation(
            f"The {join.type} join of {_sides(join)} has "
            + (
                "a predicate. Remove it, or change the type."
                if join.has_predicate
                else "no predicate. Add one."
            ),
            key=join.right.dataset.unique_id,
        )
        for join in joins
        if join.has_predicate == (join.type == "cross")
    ]


@broken
def columns_come_from_inputs(model: Model) -> Outcome:
    """A column is fed only by datasets that are among the model's inputs."""
    # Having no input at all, where one is needed, is a finding of its own.
    if model.inputs is None or (not model.inputs and model.platform.models_need_input):
        return NOT_APPLICABLE
    # A link that is merely inactive is reported as that, if it is the only one.
    inputs = set(model.parents) or {each.dataset for each in model.inputs}
    return [
        RuleViolation(
            f"Column '{column.name}' is fed from '{parent.dataset.display_name}', which is not an "
            "input. Add or reactivate the input, or fix the column's lineage.",
            column.name,
            parent.dataset.unique_id,
        )
        for column in model.columns
        for parent in column.parents
        if parent.dataset not in inputs and parent.dataset and column.active
    ]


def _designed_inputs(model: Model) -> list[Input]:
    if not (model.inputs and model.layer and model.layer.is_modelled):
        return []
    return [each for each in model.inputs if each.active]


def _joinable(model: Model) -> list[Input]:
    return [it for it in model.inputs or () if it.active and isinstance(it.dataset, Model)]


def _joins(model: Model) -> list[Join] | None:
    """The joins that take effect; None where they are not declared, or not used."""
    if model.joins is None or len(_joinable(model)) < 2:
        return None
    return [join for join in model.joins if join.left.active and join.right.active]


def _sides(join: Join) -> str:
    return f"'{join.left.dataset.display_name}' and '{join.right.dataset.display_name}'"
