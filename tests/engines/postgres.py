"""A database in a throwaway PostgreSQL cluster."""

from contextlib import contextmanager

import psycopg

from tests.engines import Server
from tests.postgres import cluster


@contextmanager
def running():
    with cluster() as server, psycopg.connect(f"{server}/postgres", autocommit=True) as session:
        session.execute("SET TimeZone = 'UTC'; CREATE SCHEMA checked")
        yield Server(f"{server}/postgres", "postgres", "checked", "postgres", session.execute)
