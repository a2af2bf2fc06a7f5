"""What YAML alone defines, sources apart: exposures, groups, unit tests and the semantic layer."""

import csv
import io
from typing import Any

from lintage.platforms.dbt.parsing.columns import meta_of, tags_of
from lintage.platforms.dbt.parsing.config import Config
from lintage.platforms.dbt.parsing.document import Document, Path
from lintage.platforms.dbt.parsing.engine import Fault
from lintage.platforms.dbt.parsing.records import Entry, Ref, listed, members, ref_fields, stated


def read_group(document: Document, group: dict[str, Any], path: Path) -> None:
    name = group["name"]
    fields = {**group, **document.identity("group", name, [document.package, name])}
    unique_id = f"group.{document.package}.{name}"
    document.parsed.entries.append(
        Entry(unique_id, name, document.line(path), True, members(fields))
    )


def read_exposure(document: Document, exposure: dict[str, Any], path: Path) -> None:
    refs = [
        ref
        for position, expression in enumerate(exposure.get("depends_on") or ())
        for ref in document.refs_in(expression, (*path, "depends_on", position))
    ]
    _add(document, "exposure", exposure, path, refs)


def read_semantic_model(document: Document, model: dict[str, Any], path: Path) -> None:
    refs = document.refs_in(model["model"], (*path, "model"))
    entry = _add(document, "semantic_model", model, path, refs)
    measures = model.get("measures") or ()
    entry.answers_to = tuple(Ref("measure", measure["name"]) for measure in measures)
    for position, measure in enumerate(measures):
        if measure.get("create_metric"):
            name = measure["name"]
            config = _config(document, "semantic_model", model, document.file.fqn(model["name"]))
            metric = {
                "name": name,
                "label": measure.get("label") or name,
                "description": measure.get("description") or f"Metric created from measure {name}",
                "type": "simple",
                "type_params": {"measure": name},
                "config": {"enabled": entry.enabled, "meta": meta_of(config.values)},
            }
            read_metric(document, metric, (*path, "measures", position))


def read_metric(document: Document, metric: dict[str, Any], path: Path) -> None:
    parameters = metric.get("type_params") or {}
    conversion = parameters.get("conversion_type_params")
    measures = [parameters.get("measure")]
    if isinstance(conversion, dict):
        measures += [conversion.get("base_measure"), conversion.get("conversion_measure")]
    metrics = [parameters.get("numerator"), parameters.get("denominator")]
    metrics += listed(parameters.get("metrics"))
    refs = [
        Ref(kind, str(used.get("name") if isinstance(used, dict) else used))
        for kind, inputs in (("measure", measures), ("metric", metrics))
        for used in inputs
        if used
    ]
    _add(document, "metric", metric, path, refs).answers_to = (Ref("metric", metric["name"]),)


def read_saved_query(document: Document, query: dict[str, Any], path: Path) -> None:
    refs = [Ref("metric", name) for name in query["query_params"].get("metrics") or ()]
    _add(document, "saved_query", query, path, refs)


def read_unit_test(document: Document, test: dict[str, Any], path: Path) -> None:
    model, name = test["model"], test["name"]
    test["given"] = [
        _with_rows(document, fixture, (*path, "given", position))
        for position, fixture in enumerate(test.get("given") or ())
    ]
    test["expect"] = _with_rows(document, test.get("expect") or {}, (*path, "expect"))
    fqn = [document.package, *document.file.path.split("/")[1:-1], model, name]
    model_name, _, version = model.partition(" ")
    tested = Ref("ref", model_name, None, version.strip() or None)
    entry = _add(document, "unit_test", test, path, [tested], fqn)
    entry.unique_id = f"unit_test.{document.package}.{model}.{name}"
    entry.tested = tested
    chosen = test.get("versions") or {}
    entry.versions = {key: [str(version) for version in chosen[key] or ()] for key in chosen}


def _add(
    document: Document,
    kind: str,
    written: dict[str, Any],
    path: Path,
    refs: list[Ref],
    fqn: list[str] | None = None,
) -> Entry:
    name = written["name"]
    fqn = fqn or document.file.fqn(name)
    config = _config(document, kind, written, fqn)
    document.parsed.problems += config.problems
    enabled = config.values.get("enabled") is not False
    holders = stated(written, "meta", "tags"), config.values
    labels: dict[str, Any] = {"meta": meta_of(*holders), "tags": tags_of(*holders)}
    if kind == "exposure":
        config.values |= labels
    elif kind == "metric":
        labels = {
            "meta": config.values.get("meta") or meta_of(written),
            "tags": written.get("tags"),
        }
    description = written.get("description") or ""
    if kind == "unit_test":
        # dbt does not render its description, and keeps its tags only in its config.
        labels["tags"] = []
    elif enabled:
        description = document.description(written, path)
    fields = {
        **{key: value for key, value in written.items() if key != "depends_on"},
        **document.identity(kind, name, fqn),
        **ref_fields(refs),
        **labels,
        "description": description,
        "config": config.values,
        "unrendered_config": config.written,
    }
    unique_id = f"{kind}.{document.package}.{name}"
    entry = Entry(unique_id, name, document.line(path), enabled, members(fields), tuple(refs))
    document.parsed.entries.append(entry)
    return entry


def _config(document: Document, kind: str, written: dict[str, Any], fqn: list[str]) -> Config:
    return document.configs.of(kind, document.package, fqn, written.get("config") or {})


def _with_rows(document: Document, fixture: dict[str, Any], path: Path) -> dict[str, Any]:
    """A unit test's input or result, with the rows that its file or its CSV holds."""
    form = fixture.get("format") or "dict"
    rows = fixture.get("rows")
    if name := fixture.get("fixture"):
        rows = (document.facts.use(f"fixture {name}") or {}).get(document.package)
        if rows is None:
            document.report(path, Fault(f"there is no fixture named '{name}'"))
    if form == "csv" and isinstance(rows, str):
        try:
            rows = [
                {column: value or None for column, value in row.items()}
                for row in csv.DictReader(io.StringIO(rows, newline=""))
            ]
        except csv.Error as error:
            document.report(path, Fault(f"its CSV cannot be read: {error}", is_ours=True))
    return fixture | {"format": form, "rows": rows}
