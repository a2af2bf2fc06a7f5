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
    folder, inside, _ = resource.original_file_path.removeprefix(top).partition("/")
    if not inside or folder not in folders:
        place = top + folder * bool(inside)
        return RuleViolation(f"It is in {place}. Move it to one of: {', '.join(folders)}.")


@rule(severity=Severity.LOW, hazard=True, opt_in=True, in_code=True)
def is_in_layer_folder(model: Model, project: Project, by_source: bool = False) -> Outcome:
    """A model that is named for a layer is in that layer's folder.

    With `by_source`, one that reads a single source is also in a folder named for it.
    """
    if not (model.platform.has_files and (named := prefix_layer(model, project))):
        return NOT_APPLICABLE
    if folder_layer(model, project) != named:
        return RuleViolation(f"It is named for the {named.name} layer. Move it to that folder.")
    systems = {it.source_name for it in model.parents if isinstance(it, Source)}
    if by_source and len(systems) == 1 and not systems & set(_folder(model).split("/")):
        return RuleViolation(f"It stages '{min(systems)}'. Move it to a folder of that name.")


@rule(severity=Severity.LOW, hazard=True, opt_in=True, kinds=[Model, Seed, Snapshot])
def yaml_is_beside_code(
    resource: Model | Seed | Snapshot | Macro, subfolders: tuple[str, ...] = ()
) -> Outcome:
    """A model's YAML, with its tests, is in the model's own folder, or one of its `subfolders`."""
    if not resource.yaml_path:
        return NOT_APPLICABLE
    own = _folder(resource)
    if posixpath.dirname(resource.yaml_path) not in (own, *(f"{own}/{it}" for it in subfolders)):
        return RuleViolation(f"It is described in {resource.yaml_path}. Move its entry to {own}.")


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
        it.replace("{kind}", resource.resource_type)
        .replace("{name}", resource.name)
        .replace("{folder}", folder)
        for it in names
    ]
    if not any(fnmatchcase(posixpath.basename(path), it) for it in wanted):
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
        RuleViolation(f"'{it.display_name}' reads it from outside {folder}.", key=it.unique_id)
        for it in source.children
        if isinstance(it, Model) and not it.original_file_path.startswith(f"{folder}/")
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
            f"'{it.name}' is described, but does not exist. Remove or rename its entry.",
            key=it.name,
            line=it.line,
            file=it.file,
        )
        for it in project.origin.stray_entries(project.folder or ".", names)
    ]


def _folder(resource: Resource) -> str:
    return posixpath.dirname(resource.original_file_path)
