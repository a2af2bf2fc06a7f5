"""What reads a generated package's datasets: tests, analyses, exposures and the semantic layer."""

from tools.generator.choices import Entry
from tools.generator.package import Package


def add_consumers(package: Package) -> None:
    for _ in range(1 + package.model_count // 40):
        _add_singular_test(package)
        for name in (package.choices.choice(package.models), *list(package.versions)[:1]):
            _add_unit_test(package, name)
        metrics = _add_semantic_layer(package)
        _add_exposure(package, metrics)
    analysis = package.choices.name("analysis")
    package.texts[f"analyses/{analysis}.sql"] = package.query()
    package.describe("analyses", "analyses", package.choices.described(analysis))


def add_time_spine(package: Package) -> None:
    """dbt wants one in any project that has a semantic model."""
    package.texts[f"{package.models_folder}/days.sql"] = "select current_date as day"
    spine = {
        "name": "days",
        "time_spine": {"standard_granularity_column": "day"},
        "columns": [{"name": "day", "granularity": "day"}],
    }
    package.describe(package.models_folder, "models", spine)


def _add_singular_test(package: Package) -> None:
    choices = package.choices
    name, folder = choices.name("assert"), choices.choice(["tests", "tests/finance"])
    config = choices.choice(["", "{{ config(severity='warn', store_failures=true) }}"])
    package.texts[f"{folder}/{name}.sql"] = config + package.query()
    if choices.chance(0.6):
        entry = choices.described(name) | {"config": choices.test_config()}
        package.describe(folder, "data_tests", entry)


def _add_unit_test(package: Package, model: str) -> None:
    choices = package.choices
    test = choices.described(choices.name("unit")) | {
        "model": model,
        "given": [
            {"input": parent} | _fixture(package) for parent in choices.some(choices.parents, 2)
        ],
        "expect": _fixture(package),
        "config": choices.labels() | choices.some_of(0.1, enabled=[False]),
    }
    test["overrides"] = {"macros": {"is_incremental": False}}
    if model in package.versions:
        first = package.versions[model][:1]
        test |= choices.some_of(0.6, versions=[{"exclude": first}, {"include": first}])
    package.describe(f"{package.models_folder}/marts", "unit_tests", test)


def _fixture(package: Package) -> Entry:
    choices = package.choices
    form = choices.choice(["dict", "csv", "sql"])
    if form == "dict":
        return {"rows": choices.some([{"id": 1, "amount": None}, {"status": "{{ 1 + 1 }}"}], 2)}
    rows = 'id,status\n1,\n2,"a, b"\n' if form == "csv" else "select 1 as id\n"
    if choices.chance(0.5):
        return {"format": form, "rows": rows}
    name = choices.name("fixture")
    package.texts[f"tests/fixtures/{name}.{form}"] = rows
    return {"format": form, "fixture": name}


def _add_semantic_layer(package: Package) -> list[str]:
    """Gives the names of its metrics."""
    choices = package.choices
    folder = choices.choice([package.models_folder, f"{package.models_folder}/marts"])
    entity, total, rows = (choices.name(prefix) for prefix in ("entity", "total", "rows"))

    def configured(name: str) -> Entry:
        config = choices.some_of(0.4, meta=[choices.meta()], group=[package.group])
        return choices.described(name) | {"config": config}

    def add_metric(kind: str, **parameters: object) -> str:
        name = choices.name(kind)
        metric = configured(name) | {"label": name, "type": kind, "type_params": parameters}
        metric |= choices.some_of(0.3, filter=[condition], tags=[["kpi"]])
        package.describe(folder, "metrics", metric)
        return name

    condition = f"{{{{ Dimension('{entity}__status') }}}} = 'paid'"
    day = {"name": "loaded_at", "type": "time", "type_params": {"time_granularity": "day"}}
    model = configured(choices.name("semantic")) | {
        "model": f"ref('{package.models[0]}')",
        "defaults": {"agg_time_dimension": "loaded_at"},
        "entities": [choices.described(entity) | {"type": "primary", "expr": "id"}],
        "dimensions": [day, choices.described("status") | {"type": "categorical"}],
        "measures": [
            choices.described(total) | {"agg": "sum", "expr": "amount"},
            choices.described(rows) | {"agg": "sum", "expr": "1", "create_metric": True},
        ],
    }
    package.describe(folder, "semantic_models", model)
    simple = add_metric(
        "simple", measure=choices.choice([total, {"name": total, "filter": condition}])
    )
    conversion = {"entity": entity, "base_measure": rows, "conversion_measure": {"name": rows}}
    metrics = [
        simple,
        add_metric("ratio", numerator=simple, denominator={"name": rows, "filter": [condition]}),
        add_metric("derived", expr="amount + 1", metrics=[{"name": simple, "alias": "amount"}]),
        add_metric("cumulative", measure=total),
        add_metric("conversion", conversion_type_params=conversion),
    ]
    parameters = {"metrics": metrics[:2], "where": [condition]}
    parameters["group_by"] = [f"Dimension('{entity}__status')"]
    query = configured(choices.name("saved")) | {"query_params": parameters}
    query |= choices.some_of(0.4, tags=["export", ["a", "b"]])
    package.describe(folder, "saved_queries", query)
    return metrics


def _add_exposure(package: Package, metrics: list[str]) -> None:
    choices = package.choices
    parents = choices.some(choices.parents, 3) + [
        f"metric('{name}')" for name in choices.some(metrics, 1)
    ]
    exposure = choices.described(choices.name("report")) | {
        "type": choices.choice(["dashboard", "ml"]),
        "owner": choices.choice([{"name": "Ana"}, {"email": ["a@example.com", "b@example.com"]}]),
        "depends_on": parents,
        "config": choices.some_of(0.3, enabled=[True, False], tags=[["shown"]], meta=[{"tier": 3}]),
    }
    exposure |= choices.some_of(
        0.4,
        label=["A report"],
        url=["https://example.com/{{ target.name }}"],
        maturity=["high"],
        tags=[["board"]],
        meta=[choices.meta()],
    )
    package.describe(f"{package.models_folder}/marts", "exposures", exposure)
