"""dbt projects, through the artifacts that dbt writes."""
