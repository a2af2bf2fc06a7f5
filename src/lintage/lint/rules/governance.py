"""What a model promises to those outside its team: contracts, access, versions, deprecation."""

import time

from lintage.lint import NOT_APPLICABLE, Outcome, RuleViolation, Severity, rule
from lintage.model import Exposure, Model, Project, SemanticModel, Snapshot


@rule
def has_contract(model: Model, public_only: bool = True) -> Outcome:
    """A public model enforces a contract, so that its columns cannot change by accident."""
    if model.access is None or (public_only and model.access != "public"):
        return NOT_APPLICABLE
    # dbt cannot enforce one on these.
    if model.language == "python" or model.materialization in ("ephemeral", "materialized_view"):
        return NOT_APPLICABLE
    if not model.has_contract:
        return RuleViolation(f"It is {model.access}, with no contract. Set contract.enforced.")


@rule(severity=Severity.LOW, hazard=True, opt_in=True)
def reads_public_models(subject: Exposure | SemanticModel) -> Outcome:
    """An exposure or semantic model reads only public models, which are meant to be relied on."""
    return [
        RuleViolation(
            f"It reads '{it.display_name}', which is {it.access}. Make that public.",
            key=it.unique_id,
        )
        for it in subject.parents
        if isinstance(it, Model) and it.access not in (None, "public")
    ]


@rule(severity=Severity.LOW, hazard=True, opt_in=True)
def shared_model_is_versioned(model: Model) -> Outcome:
    """A model that is public, or that another group reads, has versions to ease a change."""
    others = [it for it in model.children if it.group and model.group not in (None, it.group)]
    if model.access != "public" and not others:
        return NOT_APPLICABLE
    if model.version is None:
        why = "is public" if model.access == "public" else f"is read by {others[0].group}"
        return RuleViolation(f"It {why}, and has no versions. Add `versions`.")


@rule(severity=Severity.LOW, hazard=True, opt_in=True, in_code=True)
def refs_pin_versions(resource: Model | Snapshot | Exposure) -> Outcome:
    """A reference to a versioned model names the version, so that a new one cannot break it."""
    versioned = {it.name: it for it in resource.parents if isinstance(it, Model) and it.version}
    if not versioned:
        return NOT_APPLICABLE
    refs = (it for it in resource.raw.get("refs") or () if isinstance(it, dict))
    floating = {it.get("name") for it in refs if it.get("version") is None}
    return [
        RuleViolation(f"It reads '{name}' at its latest version. Add v={it.version}.", key=name)
        for name, it in versioned.items()
        if name in floating
    ]


@rule(hazard=True, in_code=True)
def reads_nothing_deprecated(resource: Model | Snapshot | Exposure, project: Project) -> Outcome:
    """Nothing reads a model that is to be removed, unless it is to be removed no later itself."""
    if not project.derived(_deprecates_any):
        return NOT_APPLICABLE
    own = resource.deprecation_date if isinstance(resource, Model) else None
    return [
        RuleViolation(
            f"It reads '{it.display_name}', deprecated as of {it.deprecation_date}. Move off it.",
            key=it.unique_id,
        )
        for it in resource.parents
        if isinstance(it, Model)
        and it.deprecation_date
        and not (own and own <= it.deprecation_date)
    ] or None


@rule(severity=Severity.LOW, hazard=True)
def deprecation_is_not_overdue(model: Model) -> Outcome:
    """A model is removed once its deprecation date has passed."""
    if not model.deprecation_date:
        return NOT_APPLICABLE
    if model.deprecation_date < time.strftime("%Y-%m-%d"):
        return RuleViolation(
            f"Its deprecation date, {model.deprecation_date}, has passed. Remove it, or move that."
        )


def _deprecates_any(project: Project) -> bool:
    return any(type(it) is Model and it.deprecation_date for it in project.subjects.values())
