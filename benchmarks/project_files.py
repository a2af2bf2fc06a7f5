"""The SQL and YAML files that a manifest could have been parsed from."""

import json
import shutil
from collections import defaultdict
from pathlib import Path
from typing import Any

import yaml

Node = dict[str, Any]


def write_project(target: Path, folder: Path) -> None:
    manifest = json.loads((target / "manifest.json").read_bytes())
    name = manifest["metadata"]["project_name"]
    sections = ("nodes", "sources", "exposures", "macros")
    nodes = [it for key in sections for it in manifest[key].values() if it["package_name"] == name]
    tests = defaultdict(list)
    for it in nodes:
        if generic := it.get("test_metadata"):
            tests[it.get("attached_node"), it.get("column_name")].append(generic["name"])

    texts = defaultdict(str, {"dbt_project.yml": f"name: {name}\n"})
    documents: dict[str, Node] = defaultdict(lambda: {"version": 2})
    for it in nodes:
        own = it["original_file_path"]
        if not (in_yaml := own.endswith((".yml", ".yaml"))):
            texts[own] += f"{it.get('raw_code') or it.get('macro_sql') or ''}\n"
        path = (it.get("patch_path") or "").rpartition("://")[2] or own * in_yaml
        if path and it["resource_type"] not in ("test", "operation"):
            _add(documents[path].setdefault(f"{it['resource_type']}s", []), it, tests)
    for path, document in documents.items():
        texts[path] = yaml.dump(document, Dumper=yaml.CSafeDumper, sort_keys=False, width=100)
    for path, text in texts.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")
    shutil.copytree(target, folder / "target")


def _add(entries: list[Node], node: Node, tests: dict[Any, list[str]]) -> None:
    def entry(it: Node, column: str | None) -> Node:
        stated = {key: it.get(key) for key in ("name", "description", "data_type", "meta", "tags")}
        stated["data_tests"] = tests.get((node["unique_id"], column))
        return {key: value for key, value in stated.items() if value}

    if source := node.get("source_name"):
        if not any(it["name"] == source for it in entries):
            entries.append({"name": source, "tables": []})
        entries = next(it["tables"] for it in entries if it["name"] == source)
    columns = [entry(it, name) for name, it in (node.get("columns") or {}).items()]
    entries.append(entry(node, None) | ({"columns": columns} if columns else {}))
