"""Who owns each resource, by `meta` or CODEOWNERS, and which team that is."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from lintage.errors import BadSetting
from lintage.files import MAX_DEPTH
from lintage.model import Project, Resource
from lintage.settings.definition import TeamSettings, as_tuple


def assign_owners(project: Project, keys: Sequence[str]) -> None:
    """An owner named in `meta` is more specific than a group's, so it takes that one's place."""
    for subject in project.subjects.values():
        if subject.meta and isinstance(subject, Resource):
            named = [name for key in keys for name in owner_names(subject.meta.get(key))]
            if named:
                subject.owners, subject.owned_by_name = named, True


def assign_code_owners(project: Project) -> None:
    """For resources that have no other owner: that of their own file, or else of their YAML."""
    from lintage.settings.codeowners import CodeOwners

    if not (project.folder and (file := CodeOwners.find(project.folder))):
        return
    owners = cache(file.owners)
    for resource in (*project.datasets, *project.exposures):
        if not resource.owners and resource.package_name == project.name:
            paths = filter(None, (resource.original_file_path, resource.yaml_path))
            resource.owners = next(filter(None, map(owners, paths)), [])


def assign_teams(project: Project, teams: Mapping[str, TeamSettings]) -> None:
    for name, team in teams.items():
        for member in (name, *as_tuple(team.members)):
            if (other := project.team_members.setdefault(member.lower(), name)) != name:
                problem = f"'{member}' is in the teams '{other}' and '{name}'. Keep one."
                key = ("teams", name) if member == name else ("teams", name, "members", member)
                raise BadSetting(problem, key)
    if teams:
        present = {
            name.lower()
            for it in project.subjects.values()
            for name in (*getattr(it, "owners", ()), it.group or "")
        }
        for member, name in project.team_members.items():
            if member not in present and member != name.lower():
                project.notes.append(
                    f"'{member}', of the team '{name}', is no owner or group here."
                )


def owner_names(value: Any, depth: int = 0) -> list[str]:
    """Read an owner given as text, as a mapping with a name or email, or as a list of those."""
    if depth > MAX_DEPTH:
        return []
    if isinstance(value, list):
        return [name for each in value for name in owner_names(each, depth + 1)]
    if isinstance(value, dict):
        keys = sorted(value, key=lambda key: (key != "name", key != "email"))
        return owner_names([value[key] for key in keys], depth + 1)[:1]
    name = str(value).strip() if value else ""
    return [name] if name else []
