"""One project's history: results, states, queued alerts, builds, scores and levels."""

from collections.abc import Collection, Mapping, Sequence
from itertools import chain

import msgspec
from msgspec.structs import astuple

from lintage.history.database import Database
from lintage.history.records import Alert, Build, Reading, State, StoredResult

_DAY = 86_400
# Cutting the retention can leave millions of rows to drop, and other runs wait on the lock.
_PRUNED_AT_ONCE = 50_000
# How many characters of a definition's hash are its id.
_ID_LENGTH = 20


class History:
    """Reads and writes one project's rows, in a database that several projects may share."""

    def __init__(self, location: str, project: str) -> None:
        database = Database(location)
        self._run = database.run
        self._run_many = database.run_many
        self._run_each = database.run_each
        self.transaction = database.transaction
        self.close = database.close
        self._project = project

    def start(self) -> None:
        """Record that this history was started on purpose."""
        self._run("insert into lintage_projects values (?) on conflict do nothing", self._project)

    def is_kept(self, now: float) -> bool:
        """Whether the history lasts from run to run.

        It does if it was started on purpose, or is over a day old and so has outlived its job.
        """
        if self._run("select 1 from lintage_projects where project = ?", self._project):
            return True
        old_result = "select 1 from lintage_results where project = ? and at < ? limit 1"
        return bool(self._run(old_result, self._project, now - _DAY))

    def prune(self, now: float, days: int) -> None:
        """Delete results, readings and builds that are more than `days` old.

        A dataset's last update is kept however old, since that age is what a check asks.
        """
        cutoff = now - days * _DAY
        with self.transaction():
            for table in ("lintage_results", "lintage_readings"):
                old_rows = f"from {table} where project = ? and at < ?"
                batch_end = f"select at {old_rows} order by at limit 1 offset {_PRUNED_AT_ONCE}"
                found = self._run(batch_end, self._project, cutoff)
                delete_until = found[0][0] if found else cutoff
                self._run(f"delete {old_rows} and at <= ?", self._project, cutoff, delete_until)
            self._run(
                """delete from lintage_builds where project = ? and finished < ? and exists (
                    select 1 from lintage_builds later
                    where later.project = lintage_builds.project and later.updated = 1
                    and later.dataset = lintage_builds.dataset
                    and later.finished > lintage_builds.finished)""",
                self._project,
                cutoff,
            )

    def add_results(self, results: Sequence[StoredResult]) -> None:
        import hashlib

        # A definition is stored once, however many results share it.
        ids = {
            result.definition: hashlib.sha256(result.definition.encode()).hexdigest()[:_ID_LENGTH]
            for result in results
        }
        self._run_many(
            "insert into lintage_definitions values (?, ?) on conflict do nothing",
            [(definition_id, body) for body, definition_id in ids.items()],
        )
        self._run_many(
            """insert into lintage_results
            (project, at, name, series, status, severity, value, message, definition)
            values (?, ?, ?, ?, ?, ?, ?, ?, ?)""",
            # The last field is the definition, whose id takes its place.
            [(self._project, *astuple(result)[:-1], ids[result.definition]) for result in results],
        )

    def recent(self, checks: Sequence[str], limit: int) -> dict[str, list[StoredResult]]:
        """Up to `limit` results of each check, newest first."""
        found = self._run_each(
            """select at, name, series, status, severity, value, message, definition
            from lintage_results where project = ? and name = ? order by at desc limit ?""",
            [(self._project, check, limit) for check in checks],
        )
        # A row ends with its definition's id. A wide table's definition is long, so each is
        # fetched once, and not with every result.
        ids = {row[-1] for rows in found for row in rows}
        answers = self._run_each(
            "select id, body from lintage_definitions where id = ?",
            [(definition_id,) for definition_id in ids],
        )
        definitions = dict(chain.from_iterable(answers))
        return {
            check: [StoredResult(*(*row[:-1], definitions[row[-1]])) for row in rows]
            for check, rows in zip(checks, found, strict=True)
        }

    def values(self, wanted: Mapping[str, tuple[State, int]]) -> dict[str, list[float]]:
        """The values that checks have measured in their present series, newest first.

        `wanted` gives each check's state, and the most values to return for it.
        """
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
                (self._project, name, msgspec.json.encode(state).decode())
                for name, state in states.items()
            ],
        )

    def forget(self, checks: Collection[str]) -> None:
        """Delete the states of removed checks. Their results stay until the retention ends."""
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
        """Add alerts to the outbox, and record what each destination has now been told."""
        project = self._project
        self._run_many(
            "insert into lintage_outbox values (?, ?, ?, ?, ?, ?)",
            [(project, *astuple(alert)) for alert in alerts],
        )
        self._run_many(
            "delete from lintage_told where project = ? and name = ? and destination = ?",
            [(project, alert.check, alert.destination) for alert in alerts],
        )
        failures = [alert for alert in alerts if alert.news]
        self._run_many(
            "insert into lintage_told values (?, ?, ?, ?)",
            [(project, alert.check, alert.destination, alert.news) for alert in failures],
        )

    def waiting_destinations(self) -> list[str]:
        sql = "select distinct destination from lintage_outbox where project = ?"
        return [name for (name,) in self._run(sql, self._project)]

    def waiting(self, destinations: Collection[str]) -> list[Alert]:
        """The alerts in the outbox for these destinations, oldest first."""
        sql = """select destination, name, at, news, body from lintage_outbox
            where project = ? order by at, name"""
        alerts = [Alert(*row) for row in self._run(sql, self._project)]
        return [alert for alert in alerts if alert.destination in destinations]

    def unqueue(self, destinations: Collection[str]) -> None:
        sql = "delete from lintage_outbox where project = ? and destination = ?"
        self._run_many(sql, [(self._project, name) for name in destinations])

    def add_builds(self, builds: Sequence[Build]) -> None:
        """Record builds. One that is already on record is not counted again."""
        with self.transaction():
            self._run_many(
                """insert into lintage_builds values (?, ?, ?, ?, cast(? as integer), ?, ?)
                on conflict do nothing""",
                [(self._project, *astuple(build)) for build in builds],
            )

    def builds(self, dataset: str, limit: int) -> list[Build]:
        """Up to `limit` builds of the dataset, newest first."""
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
        """When a build last wrote the dataset."""
        sql = """select max(finished) from lintage_builds
            where project = ? and dataset = ? and updated = 1"""
        finished: float | None = self._run(sql, self._project, dataset)[0][0]
        return finished

    def add_readings(self, readings: Sequence[Reading]) -> None:
        with self.transaction():
            self._run_many(
                "insert into lintage_readings values (?, ?, ?, ?, ?)",
                [
                    (self._project, reading.subject, reading.at, reading.score, reading.level)
                    for reading in readings
                ],
            )

    def readings(self, subject: str) -> list[Reading]:
        """The subject's scores and health levels over time, oldest first."""
        sql = """select at, subject, score, level from lintage_readings
            where project = ? and subject = ? order by at"""
        return [Reading(*row) for row in self._run(sql, self._project, subject)]
