"""How datasets are stored, against their layer and each other."""

from lintage.lint import NOT_APPLICABLE, Outcome, RuleViolation
from lintage.lint.rules.health import broken, doubtful, untidy
from lintage.model import Model, Project, Subject
from lintage.model.graph import components
from lintage.model.layers import STORED
from lintage.model.loading import MERGES


@untidy
def matches_layer_default(model: Model, project: Project) -> Outcome:
    """A dataset is materialized like the rest of its layer. An incremental one is a table."""
    layer, actual = model.layer, model.materialization
    if not (layer and layer.default and actual):
        return NOT_APPLICABLE
    if actual == layer.default or (actual in STORED and layer.default in STORED):
        return None
    # The three rules below say more about these cases.
    if not (_is_barred(model) or _is_stored_for_serving(model) or _staging_layer(model, project)):
        return RuleViolation(
            f"It is materialized as {actual}, but the {layer.name} layer's default is "
            f"{layer.default}. Use the default."
        )


@doubtful
def is_allowed_in_layer(model: Model) -> Outcome:
    """A dataset's materialization is one that its layer allows."""
    layer = model.layer
    if not (layer and layer.allowed is not None and model.materialization):
        return NOT_APPLICABLE
    if _is_barred(model):
        return RuleViolation(
            f"It is a {model.materialization}, which the {layer.name} layer does not allow. "
            f"Use: {', '.join(layer.allowed)}."
        )


@doubtful
def serving_is_not_stored(model: Model) -> Outcome:
    """A serving dataset is a view of the business layer, not a second copy that can fall behind."""
    if not (model.layer and model.layer.serving):
        return NOT_APPLICABLE
    if _is_stored_for_serving(model):
        return RuleViolation(
            f"It is stored as a table in the {model.layer.name} layer. Make it a view."
        )


@doubtful
def business_is_not_staged(model: Model, project: Project) -> Outcome:
    """A business dataset does not take on a staging layer's materialization."""
    layer = model.layer
    if not (layer and layer.role_required):
        return NOT_APPLICABLE
    if staging := _staging_layer(model, project):
        return RuleViolation(
            f"It is a {model.materialization}, like the {staging} layer, but the {layer.name} "
            f"layer's default is {layer.default}. Use the default."
        )


@doubtful
def history_has_stored_base(model: Model) -> Outcome:
    """A history table follows a stored dataset that is set to be historized."""
    if model.load.strategy != "historize":
        return NOT_APPLICABLE
    findings = []
    for base in (parent for parent in model.parents if isinstance(parent, Model)):
        if base.materialization not in (None, *STORED):
            problem = f"is a {base.materialization}, so it holds no state to compare. Store it"
        elif base.load.keeps_history is False:
            problem = "has historize off. Turn that on, or retire this table"
        else:
            continue
        findings.append(RuleViolation(f"Its base '{base.name}' {problem}.", key=base.unique_id))
    return findings


@doubtful
def deletes_agree_with_upstream(model: Model, project: Project) -> Outcome:
    """Merges along a chain agree on deletes, whatever views lie between them."""
    if not _merges(model):
        return NOT_APPLICABLE
    handles = bool(model.load.handles_deletes)
    above = project.derived(_merges_above)
    for parent in model.parents:
        if other := above.get(parent, {}).get(not handles):
            if handles:
                problem = (
                    f"It handles deletes, but none reach it: '{other.name}' keeps deleted rows"
                )
            else:
                problem = f"It keeps rows that '{other.name}' deletes upstream"
            return RuleViolation(f"{problem}. Set handle_deletes alike.", key=other.unique_id)


@broken
def python_model_reads_relations(model: Model) -> Outcome:
    """A Python model reads no ephemeral model, which exists only as SQL pasted into its readers."""
    if model.language != "python":
        return NOT_APPLICABLE
    return [
        RuleViolation(
            f"It reads '{it.name}', which is ephemeral. Make that a view.", key=it.unique_id
        )
        for it in model.parents
        if isinstance(it, Model) and it.materialization == "ephemeral"
    ]


def _is_barred(model: Model) -> bool:
    allowed = model.layer.allowed if model.layer else None
    return allowed is not None and model.materialization not in allowed


def _is_stored_for_serving(model: Model) -> bool:
    layer = model.layer
    stored = model.materialization in STORED
    return stored and layer is not None and layer.serving and layer.default not in STORED


def _staging_layer(model: Model, project: Project) -> str | None:
    """The staging layer whose default a business dataset has in place of its own layer's."""
    layer, actual = model.layer, model.materialization
    if not (layer and layer.role_required) or layer.default in (None, actual) or not actual:
        return None
    return next((it.name for it in project.layers if it.staging and it.default == actual), None)


def _merges(model: Model) -> bool:
    load = model.load
    return load.strategy in MERGES and load.is_incremental and load.handles_deletes is not None


def _merges_above(project: Project) -> dict[Subject, dict[bool, Model]]:
    """For each merge or view: a merge that it is, or shows, which handles deletes or does not."""
    above: dict[Subject, dict[bool, Model]] = {}
    for group in components(project.subjects.values(), lambda subject: subject.parents):
        for model in (each for each in group if isinstance(each, Model)):
            if _merges(model):
                above[model] = {bool(model.load.handles_deletes): model}
            elif model.materialization not in STORED:
                shown = (above.get(parent, {}) for parent in model.parents)
                above[model] = {key: merge for each in shown for key, merge in each.items()}
    return above
