import json
import os
import uuid
from dataclasses import dataclass

import psycopg
import pytest
from hypothesis import settings

from lintage.cli.main import main
from tests.postgres import cluster
from tests.support import copy_example, dbt

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Each test runs in an empty folder, with none of the developer's own settings."""
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith(
            ("DBT_", "LINTAGE_ALERT", "LINTAGE_HISTORY", "LINTAGE_WAREHOUSE")
        ) or name.endswith("_COLOR"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("DO_NOT_TRACK", "1")


@dataclass
class Run:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    def refused(self, *words):
        """Check for exit 2 and one message that holds the words."""
        assert self.code == 2, self
        assert self.err.count("error: ") == 1, self.err
        assert "Traceback" not in self.err, self.err
        for word in words:
            assert word in self.err


@pytest.fixture
def lintage(capsys):
    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        return Run(code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def flights(tmp_path_factory):
    """The example, built by real dbt. Tests that change it work on a copy."""
    folder = copy_example("flights", tmp_path_factory.mktemp("built"))
    dbt(folder, "build")
    dbt(folder, "docs", "generate", "--no-compile")
    return folder


@pytest.fixture(scope="session")
def postgres_server():
    with cluster() as url:
        yield url


@pytest.fixture
def postgres(postgres_server):
    """The URL of a new, empty database."""
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(f"{postgres_server}/postgres", autocommit=True) as connection:
        connection.execute(f"create database {name}")
    return f"{postgres_server}/{name}"
