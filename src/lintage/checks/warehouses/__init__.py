"""Reading warehouses. Each engine has a module here, and an extra of the same name."""

from importlib import import_module

from lintage.checks.warehouses.base import Warehouse
from lintage.errors import LintageError, describe_unknown, missing_extra
from lintage.platforms.connection import ENGINES, Connection


def connect(connection: Connection, timeout: float) -> Warehouse:
    """Open a connection that only reads, and whose statements stop after `timeout` seconds."""
    engine = connection.engine
    if engine not in ENGINES:
        raise LintageError(describe_unknown("warehouse", engine, ENGINES))
    try:
        warehouse: Warehouse = import_module(f"{__name__}.{engine}").Engine(connection, timeout)
        warehouse.open()
    except ImportError:
        raise missing_extra(f"Reading {engine}", engine) from None
    return warehouse
