"""Which teams answer for a resource."""

from lintage.model.project import Project
from lintage.model.subjects import Resource


def teams_of(project: Project, resource: Resource) -> list[str]:
    """The teams that answer for the resource.

    Each owner is a team, unless the settings put that owner, or the resource's group, in a team.
    """
    team_by_owner = project.derived(_team_by_owner)
    teams = [team_by_owner[owner.lower()] for owner in resource.owners]
    members = project.team_members
    if resource.group and not resource.owned_by_name and resource.group.lower() in members:
        teams = [members[resource.group.lower()]]
    return list(dict.fromkeys(teams))


def _team_by_owner(project: Project) -> dict[str, str]:
    """The team of each owner, by its name in lower case: `Finance` and `finance` are one team."""
    owners = {
        owner for subject in project.subjects.values() for owner in getattr(subject, "owners", ())
    }
    # Of several spellings, the one that sorts first is kept.
    spellings = {owner.lower(): owner for owner in sorted(owners, reverse=True)}
    return spellings | project.team_members
