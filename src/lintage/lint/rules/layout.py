"""Where files are kept."""

import posixpath

from lintage.lint import NOT_APPLICABLE, Outcome, RuleViolation, Severity, rule
from lintage.model import Macro, Model, Project, Resource, Seed, Snapshot, Source
from lintage.settings.layers import folder_layer, prefix_layer


@rule(
    severity=Severity.LOW,
    hazard=True,
    opt_in=True,
    in_code=True,
    requires=["folders"],
    kinds=[Model],
)
def folder_is_allowed(
    resource: Resource, under: str = "models", folders: tuple[str, ...] = ()
) -> Outcome:
    """The folder `under` holds only the listed `folders`, and no loose model."""
    top = posixpath.normpath(under.replace("\\", "/")) + "/"
    if not resource.original_file_path.startswith(top):
        return NOT_APPLICABLE
    folder, slash, _ = resource.original_file_path.removeprefix(top).partition("/")
    is_loose = not slash
    if is_loose or folder not in folders:
        place = top if is_loose else top + folder
        return RuleViolation(f"It is in {place}. Move it to one of: {', '.join(folders)}.")


@rule(severity=Severity.LOW, hazard=True, opt_in=True, in_code=True)
def is_in_layer_folder(model: Model, project: Project, by_source: bool = False) -> Outcome:
    """A model that is named for a layer is in that layer's folder.

    With `by_source`, one that reads a single source is also in a folder named for it.
    """
    if not model.platform.has_files:
        return NOT_APPLICABLE
    if not (layer := prefix_layer(model, project)):
        return NOT_APPLICABLE
    if folder_layer(model, project) != layer:
        return RuleViolation(f"It is named for the {layer.name} layer. Move it to that folder.")
    systems = {parent.source_name for parent in model.parents if isinstance(parent, Source)}
    if by_source and len(systems) == 1:
        [system] = systems
        if system not in _folder(model).split("/"):
            return RuleViolation(f"It stages '{system}'. Move it to a folder of that name.")


@rule(severity=Severity.LOW, hazard=True, opt_in=True, kinds=[Model, Seed, Snapshot])
def yaml_is_beside_code(
    resource: Model | Seed | Snapshot | Macro, subfolders: tuple[str, ...] = ()
) -> Outcome:
    """A model's YAML, with its tests, is in the model's own folder, or one of its `subfolders`."""
    path = resource.yaml_path
    if not path:
        return NOT_APPLICABLE
    folder = _folder(resource)
    allowed = (folder, *(f"{folder}/{subfolder}" for subfolder in subfolders))
    if posixpath.dirname(path) not in allowed:
        return RuleViolation(f"It is described in {path}. Move its entry to {folder}.")


@rule(severity=Severity.LOW, hazard=True, opt_in=True, kinds=[Model, Source])
def yaml_is_named_by_convention(
    resource: Model | Source | Seed | Snapshot | Macro,
    names: tuple[str, ...] = ("_*{kind}s.yml",),
) -> Outcome:
    """A YAML file has one of these `names`.

    In them, `*` is any text, and `{kind}`, `{name}` and `{folder}` are the resource's own.
    """
    from fnmatch import fnmatchcase

    path = resource.original_file_path if isinstance(resource, Source) else resource.yaml_path
    if not (path and resource.platform.has_files):
        return NOT_APPLICABLE
    folder = posixpath.basename(_folder(resource))
    wanted = [
        pattern.replace("{kind}", resource.resource_type)
        .replace("{name}", resource.name)
        .replace("{folder}", folder)
        for pattern in names
    ]
    if not any(fnmatchcase(posixpath.basename(path), pattern) for pattern in wanted):
        return RuleViolation(f"It is described in {path}. Name that file {' or '.join(wanted)}.")


@rule(severity=Severity.LOW, hazard=True, opt_in=True)
def source_is_in_its_folder(source: Source, beside_readers: bool = False) -> Outcome:
    """A source is defined in a folder named for its system, or else `beside_readers`."""
    if not source.platform.has_files:
        return NOT_APPLICABLE
    folder = _folder(source)
    if not beside_readers:
        if source.source_name not in folder.split("/"):
            return RuleViolation(f"It is in {folder}. Move it to a folder '{source.source_name}'.")
        return None
    return [
        RuleViolation(
            f"'{child.display_name}' reads it from outside {folder}.", key=child.unique_id
        )
        for child in source.children
        if isinstance(child, Model) and not child.original_file_path.startswith(f"{folder}/")
    ]


@rule(severity=Severity.LOW, hazard=True, opt_in=True, kinds=[Model, Seed, Snapshot])
def has_yaml_entry(resource: Model | Seed | Snapshot | Macro) -> Outcome:
    """A model has an entry in a YAML file. `lintage fix` adds one."""
    if not resource.platform.has_files:
        return NOT_APPLICABLE
    if not resource.has_yaml_entry:
        return RuleViolation("It has no YAML entry. Add one, or run `lintage fix`.")


@rule(severity=Severity.LOW, hazard=True, opt_in=True, needs="files")
def entries_have_models(project: Project) -> Outcome:
    """Each YAML entry is of a model, seed or snapshot that exists.

    dbt only warns of one that is not.
    """
    names = {subject.name for subject in project.subjects.values()}
    return [
        RuleViolation(
            f"'{entry.name}' is described, but does not exist. Remove or rename its entry.",
            key=entry.name,
            line=entry.line,
            file=entry.file,
        )
        for entry in project.origin.stray_entries(project.folder or ".", names)
    ]


def _folder(resource: Resource) -> str:
    return posixpath.dirname(resource.original_file_path)
