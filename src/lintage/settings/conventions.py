"""Filling in what the metadata leaves to convention."""

from functools import partial

import msgspec

from lintage.model import Model, Project
from lintage.model.layers import STORED
from lintage.model.pii import normalize_marker
from lintage.settings.definition import Settings
from lintage.settings.owners import assign_code_owners, assign_owners, assign_teams


def apply_conventions(project: Project, settings: Settings, home: str | None) -> None:
    """`home` is the project folder whose repository has the CODEOWNERS."""
    assign_owners(project, settings.owner_keys)
    if settings.codeowners is not False and home:
        assign_code_owners(project, home)
    assign_teams(project, settings.teams)
    project.pii_markers = frozenset(map(normalize_marker, settings.pii_markers))
    if settings.layers:
        # Not deferred, so that a mistake in the team's own layers is reported whichever rules run.
        _assign_layers_and_roles(project, settings)
    else:
        project.origin.defer(partial(_assign_layers_and_roles, project, settings))
    if settings.skip_helpers is not False:
        from lintage.settings.helpers import mark_helpers

        mark_helpers(project)


def _assign_layers_and_roles(project: Project, settings: Settings) -> None:
    from lintage.settings.layers import assign_layers
    from lintage.settings.roles import assign_roles

    assign_layers(project, settings.layers)
    for model in project.models:
        _settle_materialization(model)
    assign_roles(project, settings)


def _settle_materialization(model: Model) -> None:
    """Give a model with none its layer's materialization. Only a table can load incrementally."""
    if model.materialization is None and model.layer:
        model.materialization = model.layer.default
    load = model.load
    if load.is_incremental and model.materialization not in (None, *STORED):
        reason = f"it needs a table, and this is a {model.materialization}"
        model.load = msgspec.structs.replace(load, ignored=reason)
