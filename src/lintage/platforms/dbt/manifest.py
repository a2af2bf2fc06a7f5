"""Reading a manifest into a project."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any

from msgspec import ValidationError
from msgspec.json import Decoder

from lintage.errors import LintageError, describe_unknown
from lintage.model import (
    Exposure,
    Metric,
    Origin,
    Project,
    Resource,
    SavedQuery,
    SemanticModel,
    Subject,
    UnitTest,
)
from lintage.platforms.dbt import entries, schema
from lintage.platforms.dbt.artifact import Artifact
from lintage.platforms.dbt.links import Link, link
from lintage.platforms.dbt.origin import ManifestOrigin
from lintage.settings.owners import owner_names

_Translate = Callable[[str, Any, Origin], Subject]
_NODE_KINDS: dict[type, _Translate] = {
    schema.Model: entries.to_model,
    schema.Test: entries.to_test,
    schema.Seed: entries.to_seed,
    schema.Snapshot: entries.to_snapshot,
}
# Packages that watch a project and hold none of its data.
_TOOL_PACKAGES = {
    "elementary",
    "dbt_artifacts",
    "dbt_project_evaluator",
    "re_data",
    "dbt_observability",
}


def read_manifest(path: str, packages: Collection[str] = (), *, mapped: bool = False) -> Project:
    """The root project is judged, with any further `packages`."""
    artifact = Artifact(path, "manifest", mapped=mapped)
    manifest = artifact.open(schema.Manifest)
    _decode_configs(manifest, path)
    root = _root_name(manifest, path, packages)
    if packages:
        known = _package_names(manifest)
        for name in set(packages) - known:
            raise LintageError(f"{path}: {describe_unknown('package', name, known)}")
    judged = frozenset({root, *packages})

    origin = ManifestOrigin(artifact, manifest)
    subjects = _translate(manifest, origin)
    prefixes = tuple(f"macro.{name}." for name in judged)
    for unique_id in manifest.macros or ():
        if unique_id.startswith(prefixes) and (macro := origin.macro(unique_id)):
            subjects[unique_id] = entries.to_macro(unique_id, macro, origin)
    _assign_declared_owners(subjects, manifest)

    stubs, left_out = _outside_models(manifest, judged)
    project = Project(
        name=root,
        subjects=subjects,
        packages=judged,
        stubs=stubs,
        origin=origin,
        adapter=manifest.metadata.adapter_type,
        named_selectors={name: it.definition for name, it in (manifest.selectors or {}).items()},
        path=path,
    )
    origin.defer(partial(_read_loading, origin, project))
    _report_left_out(project, left_out)
    return project


def main_packages(path: str) -> list[str]:
    """The packages that hold nearly all the models. `read_manifest` refuses a root with none."""
    manifest = Artifact(path, "manifest").open(schema.Manifest)
    _, models = _outside_models(manifest, frozenset())
    own = models.pop(_root_name(manifest, path, ()), 0)
    data = {name: count for name, count in models.items() if name not in _TOOL_PACKAGES}
    if not own:
        return sorted(data or models)
    return sorted(data) if sum(data.values()) > 3 * own else []


def _decode_configs(manifest: schema.Manifest, path: str) -> None:
    decoders = {
        schema.Model: Decoder(schema.ModelConfig | None).decode,
        schema.Snapshot: Decoder(schema.SnapshotConfig | None).decode,
    }
    for unique_id, node in manifest.nodes.items():
        if isinstance(node, schema.Query):
            try:
                node.config = decoders[type(node)](node.whole_config)
            except (ValidationError, UnicodeError) as error:
                problem = f"the config of '{unique_id}': {error}"
                raise LintageError(f"{path}: not a valid dbt manifest: {problem}.") from error


def _read_loading(origin: ManifestOrigin, project: Project) -> None:
    from lintage.platforms.dbt.loading import read_loading

    read_loading(project, origin)


def _translate(manifest: schema.Manifest, origin: Origin) -> dict[str, Subject]:
    subjects: dict[str, Subject] = {}
    links: list[Link] = []
    sections: list[tuple[Mapping[str, Any] | None, _Translate | None]] = [
        (manifest.nodes, None),
        (manifest.sources, entries.to_source),
        (manifest.exposures, entries.to_exposure),
        (manifest.unit_tests, partial(entries.to_subject, UnitTest)),
        (manifest.semantic_models, partial(entries.to_subject, SemanticModel)),
        (manifest.metrics, partial(entries.to_subject, Metric)),
        (manifest.saved_queries, partial(entries.to_subject, SavedQuery)),
    ]
    for section, for_section in sections:
        for unique_id, entry in (section or {}).items():
            translate = for_section or _NODE_KINDS.get(type(entry))
            # Disabled tests can sit among the enabled nodes.
            if translate and not (entry.config and entry.config.enabled is False):
                subject = subjects[unique_id] = translate(unique_id, entry, origin)
                if ids := entry.depends_on and entry.depends_on.nodes:
                    attached = entry.attached_node if type(entry) is schema.Test else None
                    links.append((subject, ids, attached))
    link(subjects, links)
    return subjects


def _assign_declared_owners(subjects: dict[str, Subject], manifest: schema.Manifest) -> None:
    groups = {group.name: owner_names(group.owner) for group in (manifest.groups or {}).values()}
    for subject in subjects.values() if groups or manifest.exposures else ():
        if isinstance(subject, Exposure):
            subject.owners = owner_names(subject.owner)
        elif subject.group in groups and isinstance(subject, Resource):
            subject.owners = list(groups[subject.group])


def _package_names(manifest: schema.Manifest) -> set[str]:
    sections = (manifest.nodes, manifest.sources, manifest.macros, manifest.exposures)
    return {f"{key}.".split(".")[1] for section in sections for key in section or ()}


def _root_name(manifest: schema.Manifest, path: str, packages: Collection[str]) -> str:
    if manifest.metadata.project_name:
        return manifest.metadata.project_name
    from hashlib import md5

    # Before v10 the root project is named only by the hash of its name.
    for name in _package_names(manifest):
        if md5(name.encode(), usedforsecurity=False).hexdigest() == manifest.metadata.project_id:
            return name
    candidates = {it.package_name for it in manifest.nodes.values() if isinstance(it, schema.Node)}
    if packages or len(candidates) == 1:
        return next(iter(packages or candidates))
    raise LintageError(
        f"{path}: the manifest does not say which package is the project. "
        f"Name it with --package (it holds: {', '.join(sorted(candidates)) or 'none'})."
    )


def _outside_models(
    manifest: schema.Manifest, judged: frozenset[str]
) -> tuple[frozenset[str], Counter[str]]:
    """The ids of other projects' stubs, and how many real models each unjudged package has."""
    stubs, left_out = set(), Counter[str]()
    for unique_id, node in manifest.nodes.items():
        if type(node) is not schema.Model:
            continue
        if not node.original_file_path and not node.raw_code:
            stubs.add(unique_id)
        elif node.package_name not in judged:
            left_out[node.package_name] += 1
    return frozenset(stubs), left_out


def _report_left_out(project: Project, left_out: Counter[str]) -> None:
    missed, kept = left_out.total(), len(project.models)
    if missed <= kept:
        return
    options = " ".join(f"--package {name}" for name, _ in left_out.most_common())
    if not kept:
        raise LintageError(
            f"{project.path}: all {missed} models are in packages, and '{project.name}' has none "
            f"of its own. To judge them, add {options}"
        )
    project.notes.append(
        f"{missed} of {missed + kept} models are in packages and were left out. "
        f"To judge them, add {options}"
    )
