"""Tracing one query's columns."""

from collections.abc import Sequence

from lintage.model.lineage import Lineage
from lintage.sql.inputs import Parent


def trace(sql: str, adapter: str | None, parents: Sequence[Parent], own: Parent) -> Lineage:
    """`own` is the model's own relation, which an incremental one reads. This never raises."""
    return Lineage(certainty="unknown", reason="not traced")
