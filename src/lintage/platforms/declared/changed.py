"""Which datasets of a datasets file have changed in git."""

from lintage.files import read_text
from lintage.files.git import WorkingTree
from lintage.model import Model, Project, Subject
from lintage.platforms.yaml_changes import datasets_document, differing, entries_of
from lintage.platforms.yaml_entries import entry_key


def changed_subjects(project: Project, path: str, tree: WorkingTree) -> set[Subject]:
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
