"""What each dbt adapter takes from a profile, and shows to templates as `target`."""

from typing import Any

from msgspec import Struct


class AdapterFields(Struct, frozen=True):
    # The fields that templates can read, beside the database and schema. None holds a secret.
    visible: str
    defaults: dict[str, Any] = {}
    # Other names that it accepts, each mapped to its own.
    aliases: dict[str, str] = {}
    # Whether a relation's name has a database before its schema.
    has_databases: bool = True


_POSTGRES_ALIASES = {"dbname": "database", "pass": "password"}
_ADAPTERS = {
    "athena": AdapterFields(
        "region_name work_group s3_staging_dir s3_data_dir s3_data_naming s3_tmp_table_dir",
        aliases={"catalog": "database"},
    ),
    "bigquery": AdapterFields(
        "method execution_project location priority maximum_bytes_billed reservation "
        "impersonate_service_account job_retries job_execution_timeout_seconds compute_region "
        "dataproc_cluster_name gcs_bucket",
        defaults={"job_retries": 1},
        aliases={
            "project": "database",
            "dataset": "schema",
            "retries": "job_retries",
            "timeout_seconds": "job_execution_timeout_seconds",
            "dataproc_region": "compute_region",
        },
    ),
    "clickhouse": AdapterFields(
        "host port user cluster", defaults={"schema": "default"}, has_databases=False
    ),
    "databricks": AdapterFields(
        "host http_path", defaults={"database": "hive_metastore"}, aliases={"catalog": "database"}
    ),
    "duckdb": AdapterFields(
        "external_root disable_transactions",
        defaults={"schema": "main", "external_root": ".", "disable_transactions": False},
    ),
    "postgres": AdapterFields(
        "host port user role search_path sslmode connect_timeout application_name retries",
        defaults={"connect_timeout": 10, "application_name": "dbt", "retries": 1},
        aliases=_POSTGRES_ALIASES,
    ),
    "redshift": AdapterFields("host port user cluster_id region", aliases=_POSTGRES_ALIASES),
    "snowflake": AdapterFields("account user warehouse role authenticator query_tag host port"),
    "spark": AdapterFields(
        "host port cluster endpoint organization",
        defaults={"port": 443, "organization": "0"},
        has_databases=False,
    ),
    "trino": AdapterFields("method host port user", aliases={"catalog": "database"}),
}
_ANY_OTHER = AdapterFields(
    "host port user role warehouse", aliases={"dbname": "database", "catalog": "database"}
)


def fields_of(engine: str | None) -> AdapterFields:
    return _ADAPTERS.get(engine or "", _ANY_OTHER)
