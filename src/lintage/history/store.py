"""One project's history: results, states, queued alerts, builds, scores and levels."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from itertools import chain

import msgspec
from msgspec.structs import astuple

from lintage.history.database import Database
from lintage.history.records import Alert, Build, Reading, State, StoredResult

_DAY = 86_400
# Cutting the retention can leave millions of rows to drop, and other runs wait on the lock.
_PRUNED_AT_ONCE = 50_000


class History:
    def __init__(self, location: str, project: str) -> None:
        database = Database(location)
        self._run, self._run_many = database.run, database.run_many
        self._run_each = database.run_each
        self.transaction, self.close = database.transaction, database.close
        self._project = project

    def start(self) -> None:
        self._run("insert into lintage_projects values (?) on conflict do nothing", self._project)

    def is_kept(self, now: float) -> bool:
        """Whether it was started on purpose, or has outlived the job that made it."""
        started = "select 1 from lintage_projects where project = ?"
        old = "select 1 from lintage_results where project = ? and at < ? limit 1"
        return bool(self._run(started, self._project) or self._run(old, self._project, now - _DAY))

    def prune(self, now: float, days: int) -> None:
        """A dataset's last update is kept however old, since that age is what a check asks."""
        before = self._project, now - days * _DAY
        with self.transaction():
            for table in ("lintage_results", "lintage_readings"):
                old = f"from {table} where project = ? and at < ?"
                edge = f"select at {old} order by at limit 1 offset {_PRUNED_AT_ONCE}"
                [(last,)] = self._run(edge, *before) or [before[1:]]
                self._run(f"delete {old} and at <= ?", *before, last)
            self._run(
                """delete from lintage_builds where project = ? and finished < ? and exists (
                    select 1 from lintage_builds later
                    where later.project = lintage_builds.project and later.updated = 1
                    and later.dataset = lintage_builds.dataset
                    and later.finished > lintage_builds.finished)""",
                *before,
            )

    def add_results(self, results: Sequence[StoredResult]) -> None:
        # A definition is stored once, however many results share it.
        ids = {
            it.definition: hashlib.sha256(it.definition.encode()).hexdigest()[:20] for it in results
        }
        self._run_many(
            "insert into lintage_definitions values (?, ?) on conflict do nothing",
            [(key, body) for body, key in ids.items()],
        )
        self._run_many(
            """insert into lintage_results
            (project, at, name, series, status, severity, value, message, definition)
            values (?, ?, ?, ?, ?, ?, ?, ?, ?)""",
            [(self._project, *astuple(it)[:-1], ids[it.definition]) for it in results],
        )

    def recent(self, checks: Sequence[str], limit: int) -> dict[str, list[StoredResult]]:
        """Up to `limit` results of each check, newest first."""
        found = self._run_each(
            """select at, name, series, status, severity, value, message, definition
            from lintage_results where project = ? and name = ? order by at desc limit ?""",
            [(self._project, check, limit) for check in checks],
        )
        # A wide table's definition is long, so each is fetched once, and not with every result.
        ids = list({(row[-1],) for rows in found for row in rows})
        bodies = self._run_each("select id, body from lintage_definitions where id = ?", ids)
        body = dict(chain.from_iterable(bodies))
        return {
            check: [StoredResult(*(*row[:-1], body[row[-1]])) for row in rows]
            for check, rows in zip(checks, found, strict=True)
        }

    def values(self, wanted: Mapping[str, tuple[State, int]]) -> dict[str, list[float]]:
        """For each check, up to so many values of its state's series, newest first."""
        found = self._run_each(
            """select value from lintage_results
            where project = ? and name = ? and at >= ? and series = ? and value is not null
            order by at desc limit ?""",
            [
                (self._project, check, state.began, state.series, limit)
                for check, (state, limit) in wanted.items()
            ],
        )
        return {
            check: [value for (value,) in rows] for check, rows in zip(wanted, found, strict=True)
        }

    def states(self) -> dict[str, State]:
        rows = self._run("select name, body from lintage_states where project = ?", self._project)
        return {name: msgspec.json.decode(body, type=State) for name, body in rows}

    def set_states(self, states: Mapping[str, State]) -> None:
        self._run_many(
            """insert into lintage_states values (?, ?, ?)
            on conflict (project, name) do update set body = excluded.body""",
            [
                (self._project, name, msgspec.json.encode(it).decode())
                for name, it in states.items()
            ],
        )

    def forget(self, checks: Collection[str]) -> None:
        """Drop where removed checks stood. Their results stay until the retention ends."""
        with self.transaction():
            for table in ("lintage_states", "lintage_told"):
                sql = f"delete from {table} where project = ? and name = ?"
                self._run_many(sql, [(self._project, name) for name in checks])

    def told(self) -> dict[str, dict[str, str]]:
        """For each check, the failure that each destination was last given."""
        told: dict[str, dict[str, str]] = {}
        sql = "select name, destination, news from lintage_told where project = ?"
        for name, destination, news in self._run(sql, self._project):
            told.setdefault(name, {})[destination] = news
        return told

    def queue(self, alerts: Sequence[Alert]) -> None:
        project = self._project
        self._run_many(
            "insert into lintage_outbox values (?, ?, ?, ?, ?, ?)",
            [(project, it.destination, it.check, it.at, it.news, it.text) for it in alerts],
        )
        self._run_many(
            "delete from lintage_told where project = ? and name = ? and destination = ?",
            [(project, it.check, it.destination) for it in alerts],
        )
        self._run_many(
            "insert into lintage_told values (?, ?, ?, ?)",
            [(project, it.check, it.destination, it.news) for it in alerts if it.news],
        )

    def waiting_destinations(self) -> list[str]:
        sql = "select distinct destination from lintage_outbox where project = ?"
        return [name for (name,) in self._run(sql, self._project)]

    def waiting(self, destinations: Collection[str]) -> list[Alert]:
        sql = (
            "select destination, name, at, news, body from lintage_outbox where project "
            "= ? order by at, name"
        )
        return [Alert(*row) for row in self._run(sql, self._project) if row[0] in destinations]

    def unqueue(self, destinations: Collection[str]) -> None:
        sql = "delete from lintage_outbox where project = ? and destination = ?"
        self._run_many(sql, [(self._project, name) for name in destinations])

    def add_builds(self, builds: Sequence[Build]) -> None:
        """A build that is already on record is not counted again."""
        with self.transaction():
            self._run_many(
                """insert into lintage_builds values (?, ?, ?, ?, cast(? as integer), ?, ?)
                on conflict do nothing""",
                [(self._project, *astuple(build)) for build in builds],
            )

    def builds(self, dataset: str, limit: int) -> list[Build]:
        """Newest first."""
        rows = self._run(
            """select invocation, dataset, status, updated = 1, started, finished
            from lintage_builds where project = ? and dataset = ?
            order by finished desc limit ?""",
            self._project,
            dataset,
            limit,
        )
        return [Build(*row) for row in rows]

    def last_update(self, dataset: str) -> float | None:
        sql = (
            "select max(finished) from lintage_builds where project = ? and dataset = ? "
            "and updated = 1"
        )
        finished: float | None = self._run(sql, self._project, dataset)[0][0]
        return finished

    def add_readings(self, readings: Sequence[Reading]) -> None:
        with self.transaction():
            self._run_many(
                "insert into lintage_readings values (?, ?, ?, ?, ?)",
                [(self._project, it.subject, it.at, it.score, it.level) for it in readings],
            )

    def readings(self, subject: str) -> list[Reading]:
        """Oldest first."""
        sql = (
            "select at, subject, score, level from lintage_readings where project = ? "
            "and subject = ? order by at"
        )
        return [Reading(*row) for row in self._run(sql, self._project, subject)]
