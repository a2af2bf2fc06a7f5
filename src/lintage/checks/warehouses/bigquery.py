"""BigQuery, through Google's client."""

import json
import os
from base64 import b64decode
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from math import ceil
from typing import Any

import google.auth
from google.api_core.exceptions import GoogleAPICallError, NotFound, RetryError
from google.auth import impersonated_credentials
from google.cloud import bigquery
from google.oauth2 import credentials, service_account

from lintage.checks.warehouses.base import ColumnRow, Warehouse, WarehouseError
from lintage.checks.warehouses.tables import Relation, Table
from lintage.errors import describe_unknown

_METHODS = ("oauth", "oauth-secrets", "service-account", "service-account-json")
# Drive is for tables that are spreadsheets.
_SCOPES = [
    "https://www.googleapis.com/auth/bigquery",
    "https://www.googleapis.com/auth/cloud-platform",
    "https://www.googleapis.com/auth/drive",
]
_COLUMNS = """\
SELECT table_name, column_name, data_type FROM {dataset}.INFORMATION_SCHEMA.COLUMNS
WHERE is_system_defined = 'NO' AND LOWER(table_name) IN ({names}) ORDER BY ordinal_position
"""


class Engine(Warehouse):
    dialect = "bigquery"
    case_sensitive = True

    def _connect(self) -> None:
        connection, options = self.connection, self.connection.options
        if connection.host:  # bigquery://PROJECT/DATASET
            connection.schema = connection.database
            connection.database = connection.host
            connection.host = None
        signed_in = self._credentials()
        if principal := options.get("impersonate_service_account"):
            impersonate: Any = impersonated_credentials.Credentials
            signed_in = impersonate(signed_in, principal, _SCOPES)
        self._client = bigquery.Client(
            project=options.get("execution_project") or connection.database,
            credentials=signed_in,
            location=options.get("location"),
            client_options={
                "api_endpoint": options.get("api_endpoint"),
                "quota_project_id": options.get("quota_project"),
            },
        )
        connection.database = connection.database or self._client.project

    def _credentials(self) -> Any:
        options = self.connection.options
        method = options.get("method", "service-account" if "keyfile" in options else "oauth")
        scopes = options.get("scopes", _SCOPES)
        if isinstance(scopes, str):  # From a URL. The driver would take each letter for a scope.
            scopes = scopes.split(",")
        account: Any = service_account.Credentials
        if method == "oauth":
            return google.auth.default(scopes=scopes)[0]
        if method == "oauth-secrets":
            user: Any = credentials.Credentials
            names = ("token", "refresh_token", "client_id", "client_secret", "token_uri")
            return user(scopes=scopes, **{name: options.get(name) for name in names})
        if method not in _METHODS:
            raise ValueError(describe_unknown("method", str(method), _METHODS))
        needed = "keyfile" if method == "service-account" else "keyfile_json"
        key = options.get(needed)
        if not key:
            raise ValueError(f"method '{method}' needs '{needed}'.")
        if needed == "keyfile":
            return account.from_service_account_file(os.path.expanduser(key), scopes=scopes)
        if isinstance(key, str):
            self.connection.secrets.add(key)
            key = json.loads(key if key.lstrip().startswith("{") else b64decode(key))
        # A key that came through an environment variable often has its line breaks escaped.
        key = key | {"private_key": key.get("private_key", "").replace("\\n", "\n")}
        return account.from_service_account_info(key, scopes=scopes)

    def close(self) -> None:
        self._client.close()  # type: ignore[no-untyped-call]

    def _execute(self, sql: str) -> Sequence[Sequence[Any]]:
        self._require_reading(sql)
        settings = bigquery.QueryJobConfig(
            job_timeout_ms=ceil(self.timeout * 1000), labels={"application": "lintage"}
        )
        if limit := self.connection.options.get("maximum_bytes_billed"):
            settings.maximum_bytes_billed = int(limit)
        try:
            rows = self._client.query_and_wait(
                sql,
                job_config=settings,
                api_timeout=self.timeout + 30,
                wait_timeout=self.timeout,
                retry=bigquery.DEFAULT_RETRY.with_timeout(self.timeout),
                job_retry=bigquery.retry.DEFAULT_JOB_RETRY.with_timeout(self.timeout),
            )
            return [row.values() for row in rows]  # Iterating fetches each further page.
        except TimeoutError:
            raise self._timed_out() from None
        except RetryError as error:
            cause: BaseException = error
            while isinstance(cause, RetryError):  # A job's retries wrap those of a request.
                cause = cause.cause
            reason = _message(cause) if isinstance(cause, GoogleAPICallError) else None
            raise ConnectionError(reason or "BigQuery cannot be reached.") from None
        except GoogleAPICallError as error:
            message = _message(error)
            if "Job timed out" in message:
                raise self._timed_out() from None
            raise RuntimeError(message) from None

    def _as_unquoted(self, name: str) -> str:
        return name

    def _columns(self, database: str | None, relations: Sequence[Relation]) -> Iterator[ColumnRow]:
        datasets: dict[str, set[str]] = {}
        for relation in relations:
            datasets.setdefault(self._schema(relation), set()).add(relation.name)
        for dataset, names in datasets.items():
            faults = {name: "a wildcard is not one table" for name in names if name.endswith("*")}
            try:
                yield from self._dataset_columns(database or "", dataset, names)
            except WarehouseError as error:
                faults = dict.fromkeys(names, str(error))
            self._faults |= {(dataset, name): fault for name, fault in faults.items()}

    def _dataset_columns(self, project: str, dataset: str, names: set[str]) -> Iterator[ColumnRow]:
        listed = ", ".join(_quoted(name.lower(), "'") for name in sorted(names))
        try:
            rows = self.query(_COLUMNS.format(dataset=_path(project, dataset), names=listed))
        except WarehouseError as error:
            # A dataset in another location is also "not found".
            if "Not found: Dataset" in str(error) and not self._dataset(project, dataset):
                return
            raise
        spellings = self._other_spellings(project, dataset, names, {row[0] for row in rows})
        for table, column, kind in rows:
            yield dataset, table, column, kind
            if spellings:
                for name in spellings.get(table.lower(), []):
                    yield dataset, name, column, kind

    def _other_spellings(
        self, project: str, dataset: str, wanted: set[str], listed: set[str]
    ) -> dict[str, list[str]]:
        """The wanted names that match a listed table in all but case, by their lower case.

        There are none unless the dataset is set to ignore letter case.
        """
        lowercase = {name.lower() for name in listed}
        spellings: dict[str, list[str]] = {}
        for name in wanted - listed:
            if name.lower() in lowercase:
                spellings.setdefault(name.lower(), []).append(name)
        if not spellings:
            return {}
        ignores_case = getattr(self._dataset(project, dataset), "is_case_insensitive", False)
        return spellings if ignores_case else {}

    def _dataset(self, project: str, dataset: str) -> bigquery.Dataset | None:
        reference = bigquery.DatasetReference(project, dataset)
        with self.reporting():
            try:
                retry = bigquery.DEFAULT_RETRY.with_timeout(self.timeout)
                return self._client.get_dataset(reference, retry=retry, timeout=self.timeout)
            except NotFound:
                return None

    def last_altered(self, tables: Sequence[Table]) -> dict[Table, datetime]:
        datasets: dict[str, dict[str, Table]] = {}
        for table in tables:
            path = _path(table.relation.database or "", table.relation.schema or "")
            datasets.setdefault(path, {})[table.relation.name] = table
        altered = {}
        for path, by_name in datasets.items():
            # Type 1 is a table. A view's time, or an external table's, is that of its definition.
            sql = f"SELECT table_id, IF(type = 1, last_modified_time, NULL) FROM {path}.__TABLES__"
            times = {row[0]: row[1] for row in self.query(sql)}
            # A table is found by another spelling only in a dataset that ignores letter case.
            by_lowercase = {name.lower(): milliseconds for name, milliseconds in times.items()}
            for name, table in by_name.items():
                if milliseconds := times.get(name, by_lowercase.get(name.lower())):
                    altered[table] = datetime.fromtimestamp(milliseconds / 1000, UTC)
        return altered


def _message(error: GoogleAPICallError) -> str:
    """The error's message without the job's id, which would make each failure look new."""
    return str(error.errors[0].get("message", "") if error.errors else error.message)


def _path(project: str, dataset: str) -> str:
    return f"{_quoted(project, '`')}.{_quoted(dataset, '`')}"


def _quoted(text: str, quote: str) -> str:
    escapes = {"\\": "\\\\", quote: "\\" + quote, "\n": "\\n", "\r": "\\r"}
    return quote + "".join(escapes.get(character, character) for character in text) + quote
