"""Telling a project what went wrong in reading it: whose fault each thing is, and what it hides."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from lintage.model import Dataset, Project
from lintage.model.mistakes import Mistake, Unread
from lintage.output.style import and_more, plural
from lintage.platforms.dbt.folder import DATASET_SECTIONS
from lintage.platforms.dbt.packages import Packages
from lintage.platforms.dbt.parsing.troubles import Trouble, Troubles

_NAMES_SHOWN = 5
_VERSION_SUFFIX = r"_v\d+$"


def assign_blame(project: Project, troubles: Troubles, packages: Packages) -> None:
    """Fill in the project's mistakes, failures and what is unread, and note them."""
    counted: list[Trouble] = []
    # The files whose troubles are only noted.
    in_other_packages: set[str] = set()
    left_to_absent: set[str] = set()
    for trouble in troubles.found:
        mistake = trouble.mistake
        if trouble.package not in project.packages:
            in_other_packages.add(mistake.file)
        elif trouble.is_ours and troubles.follows_from_absence(mistake.message):
            left_to_absent.add(mistake.file)
        elif not troubles.follows_from_another(mistake.message):
            counted.append(trouble)

    project.unread = Unread(
        code=set(troubles.unread_code),
        inputs=troubles.callers_of_lost_macros().union(troubles.unresolved),
        packages=packages.may_lack_nodes,
    )
    if counted:
        _report(project, counted)
        project.unread.entries.update(_lost_entries(project, troubles))
    for file in {trouble.file for trouble in counted}:
        project.unread.words.update(re.findall(r"\w+", troubles.rough_text(file)))
    if packages.may_lack_nodes:
        _allow_for_absent_nodes(project, packages)
    _mark_missing_inputs(project, troubles)

    project.notes += _notes_on_gaps(project)
    if packages.absent:
        project.notes.append(_note_on_absent(packages.absent, troubles, left_to_absent))
    elif in_other_packages:
        files = _some(sorted(in_other_packages))
        project.notes.append(f"Not wholly read, in packages that are not judged: {files}.")
    project.notes += _notes_on_unset(troubles.unset)


def _report(project: Project, troubles: list[Trouble]) -> None:
    """Make each trouble a mistake or a failure."""
    from lintage.platforms.dbt.parsing.owners import Owners

    owners = Owners(project)
    unread = project.unread
    for trouble in troubles:
        mistake = trouble.mistake
        owner = owners.of(trouble)
        # One that came with no subject arose in reading the file, and cost its owner a part.
        if owner and not mistake.subject_id:
            (unread.entries if trouble.file.kind == "properties" else unread.code).add(owner)
        if trouble.is_ours:
            project.failures.append(_failure(mistake))
        else:
            project.mistakes.append(replace(mistake, subject_id=owner))
    project.mistakes.sort(key=lambda mistake: (mistake.file, mistake.line))


def _lost_entries(project: Project, troubles: Troubles) -> Iterator[str]:
    """The ids of the subjects with no YAML entry that may have one in a file that was not read."""
    for subject in project.subjects.values():
        if subject.has_yaml_entry:
            continue
        # Without its YAML, a model's version goes by the name of its file.
        names = {subject.name, re.sub(_VERSION_SUFFIX, "", subject.name)}
        if any(troubles.may_hide("properties", name) for name in names):
            yield subject.unique_id


def _allow_for_absent_nodes(project: Project, packages: Packages) -> None:
    """An absent package may read what a var names, and describe what replaces one of its nodes."""
    settings = packages.root.settings
    project.unread.words.update(re.findall(r"\w+", str(settings.get("vars"))))
    replaced: set[str] = set()
    for section in DATASET_SECTIONS:
        by_package = settings.get(section)
        for name, config in by_package.items() if isinstance(by_package, dict) else ():
            if name not in packages.folders:
                replaced.update(_switched_off(name, config))
    project.unread.entries.update(
        dataset.unique_id
        for dataset in project.datasets
        if dataset.name in replaced and not dataset.has_yaml_entry
    )


def _switched_off(name: str, config: object) -> Iterator[str]:
    """The names at which a part of dbt_project.yml sets `enabled`."""
    if isinstance(config, dict):
        if "enabled" in config or "+enabled" in config:
            yield name
        for key, inner in config.items():
            yield from _switched_off(key, inner)


def _mark_missing_inputs(project: Project, troubles: Troubles) -> None:
    for unique_id, refs in troubles.unresolved.items():
        if isinstance(dataset := project.subjects.get(unique_id), Dataset):
            for ref in refs:
                name = f"{ref.within}.{ref.name}" if ref.kind == "source" else ref.name
                dataset.missing_inputs += (f"{name}.v{ref.version}" if ref.version else name,)


def _failure(failure: Mistake) -> str:
    return (
        f"{failure.file}: line {failure.line}: Lintage cannot read this as dbt would, because "
        f"{failure.message}. To judge it, add --run-dbt-parse."
    )


def _notes_on_gaps(project: Project) -> Iterator[str]:
    """Every command shows these, even one that judges nothing."""
    if mistakes := project.mistakes:
        places = _some([*dict.fromkeys(f"{mistake.file}:{mistake.line}" for mistake in mistakes)])
        yield f"The project's files have {plural(len(mistakes), 'mistake')}: {places}."
    unread = project.unread.subjects
    if not unread:
        return
    names = [
        subject.display_name
        for group in project.judged.values()
        for subject in group
        if subject.unique_id in unread
    ]
    if names:
        yield f"Not wholly read, and so left out of some or all rules: {_some(names)}."


def _note_on_absent(absent: list[str], troubles: Troubles, partly_read: set[str]) -> str:
    unsettled = ["what their macros add"]
    if troubles.excused:
        unsettled.append(f"whether they define {_some(list(troubles.excused))}")
    if partly_read:
        unsettled.append(f"the rest of {_some(sorted(partly_read))}")
    return (
        f"Packages that are not installed: {_some(absent)}. "
        f"`dbt deps` would settle {'; and '.join(unsettled)}."
    )


def _notes_on_unset(unset: set[str]) -> Iterator[str]:
    for prefix, noun, advice in (
        ("env ", "Environment variables", "Set them"),
        ("var ", "Vars", "Give them with --vars"),
    ):
        names = sorted(name.removeprefix(prefix) for name in unset if name.startswith(prefix))
        if names:
            yield (
                f"{noun} that are not set stand for their own names: {_some(names)}. "
                f"{advice}, if they decide more than where things are built."
            )


def _some(names: list[str]) -> str:
    return and_more(", ".join(names[:_NAMES_SHOWN]), len(names) - _NAMES_SHOWN)
