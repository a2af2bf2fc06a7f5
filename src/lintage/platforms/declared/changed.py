"""Which datasets of a datasets file have changed in git."""

from lintage.files import read_text
from lintage.files.git import WorkingTree
from lintage.model import Model, Project, Subject
from lintage.platforms.yaml_changes import datasets_document, differing_keys, entries_of
from lintage.platforms.yaml_entries import entry_key


def changed_subjects(project: Project, path: str, tree: WorkingTree) -> set[Subject]:
    if path not in tree.changed:
        return set()
    before = datasets_document(tree.texts_before([path])[path])
    after = datasets_document(read_text(path))
    if any(before.get(key) != after.get(key) for key in ("name", "platform", "layers")):
        return set(project.subjects.values())
    keys = differing_keys([entries_of(before)], [entries_of(after)])
    names = {name.lower() for _, name in keys}
    changed = set()
    for subject in project.subjects.values():
        # A removed entry is no subject, so what it breaks shows on the models that read it.
        lost_input = isinstance(subject, Model) and any(
            name.lower() in names for name in subject.missing_inputs
        )
        if lost_input or entry_key(subject) in keys:
            changed.add(subject)
    return changed
