"""Query trees: aggregates, unions and windows that are declared on top of a model's select."""

from collections import Counter
from collections.abc import Iterator

from lintage.lint import NOT_APPLICABLE, Outcome, RuleViolation
from lintage.lint.rules.health import broken, doubtful
from lintage.model import Dataset, Model
from lintage.model.design import QueryOutput, QueryStep
from lintage.model.graph import components

# The arguments that each window function takes: c is a column, n a number and t a text.
_WINDOW_ARGUMENTS = {
    **dict.fromkeys(["ROW_NUMBER", "RANK", "DENSE_RANK"], ("",)),
    **dict.fromkeys(["LAG", "LEAD"], ("c", "cn", "cnc", "cnn", "cnt")),
    **dict.fromkeys(["FIRST_VALUE", "LAST_VALUE", "SUM", "AVG", "MIN", "MAX"], ("c",)),
    "NTILE": ("n",),
    "NTH_VALUE": ("cn",),
    "COUNT": ("", "c"),
}
_ORDERED = {*_WINDOW_ARGUMENTS, "STRING_AGG"} - {"SUM", "AVG", "MIN", "MAX", "COUNT"}


@broken
def query_tree_is_in_place(model: Model) -> Outcome:
    """Only business and serving datasets have a query tree. The other layers are generated."""
    if not (model.query and model.layer):
        return NOT_APPLICABLE
    if not model.layer.is_modelled:
        return RuleViolation(
            f"It has a query tree, which {model.layer.name} does not allow. Remove it."
        )


@broken
def query_tree_is_complete(model: Model) -> Outcome:
    """Each step of a query tree has its inputs and outputs, and names only columns that exist."""
    if not model.query:
        return NOT_APPLICABLE
    datasets = [model, *(parent for parent in model.parents if isinstance(parent, Dataset))]
    selected = {column.name.lower() for dataset in datasets for column in dataset.columns}
    columns: dict[QueryStep, set[str]] = {}
    findings = []
    for group in components(model.query, lambda step: step.inputs):
        for step in group:
            given = [columns.get(each, set()) for each in step.inputs]
            made = {output.name.lower() for output in step.outputs}
            columns[step] = {"select": selected, "window": made.union(*given)}.get(step.kind, made)
            if len(group) > 1 or step in step.inputs:
                problems = ["is in a cycle"]
            elif step.owner is not model:
                problems = ["belongs to another dataset"]
            else:
                problems = list(dict.fromkeys(_problems(step, given)))
            if problems:
                said = ", and ".join(problems)
                message = f"In the query tree, the {step.kind} '{step.name}' {said}. Mend it."
                findings.append(RuleViolation(message, key=step.name))
    return findings


@doubtful
def query_tree_is_ordered(model: Model) -> Outcome:
    """A function whose result depends on the order of rows is given one."""
    if not model.query:
        return NOT_APPLICABLE
    return [
        RuleViolation(
            f"'{output.name}' uses {output.function} with no ordering, so it can change from run "
            "to run. Add one.",
            output.name,
        )
        for group in components(model.query, lambda step: step.inputs)
        for step in group
        for output in step.outputs
        if output.function in _ORDERED and output.order_by is None
    ]


def _problems(step: QueryStep, given: list[set[str]]) -> Iterator[str]:
    if not step.defined:
        yield "has no definition"
        return
    if step.kind == "select":
        return
    if not step.inputs:
        yield "has no input"
    if step.kind == "aggregate":
        measures = sum(output.function is not None for output in step.outputs)
        if step.grouped and measures == len(step.outputs):
            yield "has no group key"
        if not measures:
            yield "has no measure"
    elif not step.outputs:
        yield "has no output column"
    for name, count in Counter(output.name.strip().lower() for output in step.outputs).items():
        if not name or count > 1:
            yield f"repeats the output '{name}'" if name else "has an output with no name"

    if step.kind == "union":
        for branch, pairs, known in zip(step.inputs, step.mappings, given, strict=True):
            times = Counter(output for output, _ in pairs)
            for name in (output.name for output in step.outputs if times[output.name] != 1):
                yield f"maps '{name}' {times[name]} times from '{branch.name}', not once"
            yield from _unknown_columns([column for _, column in pairs], known)
        return
    for output in step.outputs:
        yield from _call_problems(output, step.kind)
        read = [*output.arguments, *(output.order_by or ()), *(output.partition_by or ())]
        yield from _unknown_columns([it for it in read if isinstance(it, str)], set().union(*given))


def _call_problems(output: QueryOutput, kind: str) -> Iterator[str]:
    function, arguments = output.function, output.arguments
    if [] in (output.order_by, output.partition_by):
        yield f"has an empty ordering or partition for '{output.name}'"
    if function is None:
        return
    if not function or (kind == "window" and function not in _WINDOW_ARGUMENTS):
        yield f"has no known function for '{output.name}'"
        return
    shape = "".join("t" if it is None else "c" if isinstance(it, str) else "n" for it in arguments)
    shapes = _WINDOW_ARGUMENTS[function if kind == "window" or function == "COUNT" else "SUM"]
    least = 0 if function in ("LAG", "LEAD") else 1
    if shape not in shapes or any(isinstance(it, int) and it < least for it in arguments[:2]):
        yield f"gives {function} the wrong arguments for '{output.name}'"


def _unknown_columns(names: list[str], known: set[str]) -> Iterator[str]:
    # With no known columns, the fault is in the input, and is reported there.
    for name in names if known else ():
        if name.strip().lower() not in known:
            yield f"reads the unknown column '{name}'"
