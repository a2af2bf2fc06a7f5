"""Snowflake, through its Python connector."""

import os
from base64 import b64decode
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from math import ceil
from pathlib import Path
from typing import Any

import snowflake.connector
from cryptography.hazmat.primitives import serialization
from snowflake.connector import errors

from lintage.checks.warehouses.base import ColumnRow, Warehouse, WarehouseError
from lintage.checks.warehouses.quoting import identifier, literal
from lintage.checks.warehouses.tables import Relation, Table

_OPTIONS = (
    "warehouse",
    "role",
    "authenticator",
    "token",
    "protocol",
    "proxy_host",
    "proxy_port",
    "oauth_client_id",
    "oauth_client_secret",
    "workload_identity_provider",
)
_CANCELLED = (604, 630)
# The connector raises those of HTTP when its retries run out.
_LOST = (
    errors.OperationalError,
    errors.BadGatewayError,
    errors.GatewayTimeoutError,
    errors.InternalServerError,
    errors.OtherHTTPRetryableError,
    errors.RequestTimeoutError,
    errors.ServiceUnavailableError,
)
_STRUCTURED = ("ARRAY", "OBJECT", "MAP")

Record = dict[str, Any]
# The types inside a structured one, by its schema, table and type identifier.
Inner = dict[tuple[str, str, str | None], list[Record]]


class Engine(Warehouse):
    dialect = "snowflake"
    case_sensitive = True

    def _connect(self) -> None:
        # Otherwise the connector probes each cloud's metadata address, to report where it runs.
        os.environ["SNOWFLAKE_DISABLE_PLATFORM_DETECTION"] = "true"
        connection, options = self.connection, self.connection.options
        if not (account := options.get("account") or connection.host):
            raise WarehouseError("cannot connect to snowflake: no account is given.")
        # As in dbt. The account is part of a host's name, where an underscore is not valid.
        account = str(account).replace("_", "-")
        self._seconds = min(ceil(self.timeout), 604_800)
        parameters = {
            "account": account,
            "host": connection.host if "account" in options else None,
            "port": connection.port,
            "user": connection.user,
            "password": connection.password,
            "database": connection.database,
            "schema": connection.schema,
            "private_key": self._private_key(),
        } | {name: options.get(name) for name in _OPTIONS}
        refreshes = parameters["oauth_client_id"] and parameters["oauth_client_secret"]
        # dbt has the connector cache these tokens, which on Linux puts them in a file.
        parameters["client_store_temporary_credential"] = False
        parameters["client_request_mfa_token"] = False
        if parameters["authenticator"] == "jwt":  # dbt's name for a token that is ready to use.
            parameters["authenticator"] = "oauth"
        elif parameters["authenticator"] == "oauth" and refreshes:
            parameters["token"] = self._access_token(account)
        self._session = snowflake.connector.connect(
            **{name: value for name, value in parameters.items() if value is not None},
            application="lintage",
            login_timeout=30,
            network_timeout=self._seconds,
            platform_detection_timeout_seconds=0.0,
            log_imported_packages_in_telemetry=False,
            session_parameters={
                "TIMEZONE": "UTC",
                "STATEMENT_TIMEOUT_IN_SECONDS": self._seconds,
                "QUOTED_IDENTIFIERS_IGNORE_CASE": False,
                "QUERY_TAG": str(options.get("query_tag", "lintage")),
                "CLIENT_TELEMETRY_ENABLED": False,
                "CLIENT_OUT_OF_BAND_TELEMETRY_ENABLED": False,
            },
        )
        self._session.telemetry_enabled = False
        connection.database = self._session.database or connection.database
        connection.schema = self._session.schema or connection.schema or "PUBLIC"

    def _private_key(self) -> bytes | None:
        """dbt takes a PEM file, PEM text or DER in base 64. The connector takes plain DER."""
        options = self.connection.options
        if path := options.get("private_key_path"):
            data = Path(path).expanduser().read_bytes()
        elif not (data := str(options.get("private_key", "")).encode()):
            return None
        phrase = str(options.get("private_key_passphrase", "")).encode() or None
        if b"-----" in data:
            key = serialization.load_pem_private_key(data, phrase)
        else:
            key = serialization.load_der_private_key(b64decode(data), phrase)
        plain = serialization.NoEncryption()
        return key.private_bytes(
            serialization.Encoding.DER, serialization.PrivateFormat.PKCS8, plain
        )

    def _access_token(self, account: str) -> str:
        """Beside an OAuth client's name and secret, dbt's `token` is a refresh token."""
        import requests

        options = self.connection.options
        response = requests.post(
            f"https://{account}.snowflakecomputing.com/oauth/token-request",
            auth=(options["oauth_client_id"], options["oauth_client_secret"]),
            data={"grant_type": "refresh_token", "refresh_token": options.get("token")},
            timeout=30,
        )
        response.raise_for_status()
        self.connection.secrets.add(token := str(response.json()["access_token"]))
        return token

    def close(self) -> None:
        self._session.close(retry=False)

    def _execute(self, sql: str) -> Sequence[Sequence[Any]]:
        self._require_reading(sql)
        try:
            with self._session.cursor() as cursor:
                cursor.execute(sql, timeout=self._seconds)
                self._headings = [column.name.lower() for column in cursor.description]
                return cursor.fetchall()
        except snowflake.connector.Error as error:
            if error.errno in _CANCELLED:
                raise self._timed_out() from None
            # The full message has the query's id, which would make each failure look new.
            lost = isinstance(error, _LOST)
            raise (ConnectionError if lost else RuntimeError)(error.raw_msg) from None

    def _records(self, sql: str) -> list[Record]:
        return [dict(zip(self._headings, row, strict=True)) for row in self.query(sql)]

    def _bare(self, name: str) -> str:
        return name.upper()

    def _look_up(self, database: str | None, wanted: Sequence[Relation]) -> dict[Relation, Table]:
        if not database:
            raise WarehouseError("no database is named, by the dataset or by the connection")
        if database != self._bare(database):
            listed = {record["name"] for record in self._records("SHOW DATABASES")}
            database = database if database in listed else self._bare(database)
        return super()._look_up(database, wanted)

    def _columns(self, database: str | None, relations: Sequence[Relation]) -> Iterator[ColumnRow]:
        columns = self._listing(database, "columns", "table", relations)
        inner: Inner = {}
        if any(it["data_type"] in _STRUCTURED and it.get("dtd_identifier") for it in columns):
            for view, key in ("fields", "row"), ("element_types", "collection_type"):
                for it in self._listing(database, view, "object", relations):
                    owner = (it["object_schema"], it["object_name"], it[f"{key}_identifier"])
                    inner.setdefault(owner, []).append(it)
        for column in columns:
            schema, table = column["table_schema"], column["table_name"]
            yield schema, table, column["column_name"], _type(column, schema, table, inner)

    def last_altered(self, tables: Sequence[Table]) -> dict[Table, datetime]:
        altered = {}
        for database in {table.relation.database for table in tables}:
            here = {it.relation: it for it in tables if it.relation.database == database}
            for it in self._listing(database, "tables", "table", list(here)):
                table = here.get(Relation(database, it["table_schema"], it["table_name"], True))
                # A view's time, or an external table's, is that of its definition.
                if table and it["table_type"] not in ("VIEW", "EXTERNAL TABLE"):
                    altered[table] = it["last_altered"].astimezone(UTC)
        return altered

    def _listing(
        self, database: str | None, view: str, prefix: str, relations: Sequence[Relation]
    ) -> list[Record]:
        """A view of the information schema, which refuses queries that are not selective."""
        schemas = self._spellings(map(self._schema, relations))
        records = self._records(
            f"SELECT * FROM {identifier(database or '')}.information_schema.{view} "
            f"WHERE {prefix}_schema IN ({schemas}) "
            f"AND {prefix}_name IN ({self._spellings(it.name for it in relations)})"
        )
        return sorted(records, key=lambda record: record.get("ordinal_position", 0))

    def _spellings(self, names: Iterable[str]) -> str:
        forms = {form for name in names for form in (name, self._bare(name))}
        return ", ".join(literal(form.replace("\\", "\\\\")) for form in sorted(forms))


def _type(record: Record, schema: str, table: str, inner: Inner) -> str:
    kind: str = record["data_type"]
    if kind == "NUMBER":
        return f"NUMBER({record['numeric_precision']},{record['numeric_scale']})"
    if kind in ("TEXT", "BINARY"):
        kind, length = kind.replace("TEXT", "VARCHAR"), record["character_maximum_length"]
        return f"{kind}({length})" if length else kind
    if kind.startswith("TIME") and record.get("datetime_precision") is not None:
        return f"{kind}({record['datetime_precision']})"
    parts = [
        (f"{identifier(part['field_name'])} " if kind == "OBJECT" else "")
        + _type(part, schema, table, inner)
        for part in inner.get((schema, table, record.get("dtd_identifier")), [])
    ]
    return f"{kind}({', '.join(parts)})" if parts else kind
