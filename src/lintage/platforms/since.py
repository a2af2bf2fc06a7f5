"""Which subjects have changed in git since a branch or commit."""

import os

from lintage.errors import LintageError
from lintage.files import read_text
from lintage.files.git import WorkingTree
from lintage.model import Model, Project, Subject
from lintage.platforms.yaml_changes import datasets_document, differing, entries_of
from lintage.platforms.yaml_entries import entry_key

__all__ = ["changed_since"]


def changed_since(project: Project, ref: str) -> set[Subject]:
    """Compare the working tree with the commit at which it left `ref`. The set may be empty."""
    if project.folder and project.origin.platform.has_files:
        from lintage.platforms.dbt.changed import changed_in_dbt

        tree = WorkingTree(os.path.join(project.folder, "dbt_project.yml"), ref)
        _note_changed_standards(project, tree)
        return changed_in_dbt(project, tree)
    if project.folder and project.path.lower().endswith((".yml", ".yaml")):
        path = os.path.realpath(project.path)
        return _changed_in_datasets_file(project, path, WorkingTree(path, ref))
    raise LintageError(
        f"--changed-since needs the files of a dbt project, or a datasets file, and {project.path} "
        "comes with none. Run it in the project's folder, or leave the option out."
    )


def _note_changed_standards(project: Project, tree: WorkingTree) -> None:
    settings = project.settings_file and os.path.realpath(project.settings_file)
    if names := sorted(
        os.path.basename(it)
        for it in tree.changed
        if it == settings or os.path.basename(it) == "CODEOWNERS" or "lintage_rules" in it
    ):
        project.notes.append(f"{names[0]} has changed too. Only a full run shows what that does.")


def _changed_in_datasets_file(project: Project, path: str, tree: WorkingTree) -> set[Subject]:
    if path not in tree.changed:
        return set()
    before, after = map(datasets_document, (tree.texts_before([path])[path], read_text(path)))
    if any(before.get(key) != after.get(key) for key in ("name", "platform", "layers")):
        return set(project.subjects.values())
    keys = differing([entries_of(before)], [entries_of(after)])
    names = {name.lower() for _, name in keys}
    return {
        subject
        for subject in project.subjects.values()
        if entry_key(subject) in keys
        # A removed entry is no subject, so what it breaks shows on the models that read it.
        or (isinstance(subject, Model) and names & {it.lower() for it in subject.missing_inputs})
    }
