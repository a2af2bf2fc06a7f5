"""Taking the measures of one table in as few queries as will work."""

import re
from collections.abc import Collection, Sequence
from datetime import UTC, datetime, time
from math import isfinite
from time import monotonic
from typing import Any

from sqlglot import exp

from lintage.checks.warehouses.base import Stopped, Warehouse, WarehouseError
from lintage.checks.warehouses.measures import Mean, Measure, Median, Newest, Value
from lintage.checks.warehouses.statements import Statements
from lintage.checks.warehouses.tables import Table, Unreadable


def measure(
    warehouse: Warehouse, table: Table, measures: Collection[Measure]
) -> dict[Measure, Value | Unreadable]:
    statements = Statements(warehouse.dialect, table)
    results: dict[Measure, Value | Unreadable] = {}
    shared: list[Measure] = []
    batches = [shared]
    for each in dict.fromkeys(measures):
        try:
            statements.values([each])
        except WarehouseError as error:  # It does not suit the column's type.
            results[each] = Unreadable(str(error))
            continue
        if statements.shares_scan(each):
            shared.append(each)
        else:
            batches.append([each])
    for batch in filter(None, batches):
        started = monotonic()
        try:
            [row] = _run(warehouse, statements.values(batch))
        except WarehouseError as error:
            stopped = isinstance(error, Stopped) or monotonic() - started >= warehouse.timeout
            if len(batch) > 1 and not stopped and _readable(warehouse, statements):
                batches.extend([each] for each in batch)
            else:
                results.update(dict.fromkeys(batch, Unreadable(str(error))))
        else:
            results.update(zip(batch, map(_value, batch, row), strict=True))
    return results


def offenders(warehouse: Warehouse, table: Table, measure: Measure, limit: int) -> list[str]:
    query = Statements(warehouse.dialect, table).offenders(measure, limit)
    if query is None or limit < 1:
        return []
    return [", ".join(values) for *values, _ in _run(warehouse, query)]


def _readable(warehouse: Warehouse, statements: Statements) -> bool:
    """Whether the connection and the table are still there, so that a measure was at fault."""
    try:
        _run(warehouse, statements.nothing())
    except WarehouseError:
        return False
    return True


def _run(warehouse: Warehouse, query: exp.Select) -> Sequence[Sequence[Any]]:
    try:
        return warehouse.query(query.sql(warehouse.dialect))
    except Stopped:
        raise
    except WarehouseError as error:
        raise WarehouseError(_without_values(str(error), query)) from None


def _without_values(message: str, query: exp.Select) -> str:
    """Engines quote the value that they fail on, so stop at the first quotation not sent by us."""
    sent = {node.name for node in query.find_all(exp.Identifier, exp.Literal)}
    for quoted in re.finditer(r"""(?<!\w)(['"])(.*?)(?:\1(?!\w)|$)""", message):
        if quoted[2] not in sent:
            return message[: quoted.start()] + "..."
    return message


def _value(measure: Measure, raw: Any) -> Value | Unreadable:
    if not isinstance(measure, Mean | Median | Newest):
        return int(raw)
    if raw is None:
        return None
    if not isinstance(measure, Newest):
        finite = isfinite(number := float(raw))
        return number if finite else Unreadable(f"column '{measure.column}' holds NaN or infinity")
    try:
        moment = datetime.fromisoformat(raw) if isinstance(raw, str) else raw
        if not isinstance(moment, datetime):
            moment = datetime.combine(moment, time())
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, TypeError, OverflowError):
        return Unreadable(f"the newest value of '{measure.column}' is not in the years 1 to 9999")
