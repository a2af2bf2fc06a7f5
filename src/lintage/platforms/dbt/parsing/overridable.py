"""The macros that dbt's own macros call. A project that defines one of these overrides it."""

_CORE = """
    alter_column_comment alter_column_type alter_relation_add_remove_columns
    alter_relation_comment apply_grants assert_columns_equivalent build_config_dict
    build_ref_function build_snapshot_staging_table build_snapshot_table build_source_function
    call_dcl_statements can_clone_table cast check_for_schema_changes check_time_data_types
    convert_datetime copy_grants create_columns create_csv_table create_indexes
    create_or_replace_clone create_table_as create_view_as current_timestamp
    current_timestamp_backcompat date_trunc dateadd datediff dates_in_range default_last_day
    diff_column_data_types diff_columns drop_materialized_view drop_relation_if_exists
    drop_table drop_view equals escape_single_quotes format_columns format_row
    formatted_scalar_function_args_sql function_execute_build_sql generate_series
    get_aggregate_function_volatility_specifier get_alter_materialized_view_as_sql
    get_assert_columns_equivalent get_batch_size get_binding_char get_column_schema_from_query
    get_columns_for_unit_tests get_columns_in_query get_columns_in_relation
    get_create_backup_sql get_create_index_sql get_create_intermediate_sql
    get_create_materialized_view_as_sql get_create_sql get_create_table_as_sql
    get_create_view_as_sql get_csv_sql get_dbt_valid_to_current get_dcl_statement_list
    get_delete_insert_merge_sql get_drop_backup_sql get_drop_sql get_empty_schema_sql
    get_empty_subquery_sql get_expected_sql get_formatted_aggregate_function_args
    get_function_language_specifier get_function_python_options get_incremental_append_sql
    get_insert_into_sql get_insert_overwrite_merge_sql get_intervals_between
    get_limit_subquery_sql get_list_of_column_names get_materialized_view_configuration_changes
    get_merge_sql get_merge_unique_key_match get_merge_update_columns get_or_create_relation
    get_powers_of_two get_quoted_csv get_rename_intermediate_sql
    get_rename_materialized_view_sql get_rename_sql get_rename_table_sql get_rename_view_sql
    get_replace_materialized_view_sql get_replace_sql get_replace_table_sql get_replace_view_sql
    get_seed_column_quoted_csv get_select_subquery get_show_grant_sql
    get_snapshot_get_time_data_type get_snapshot_table_column_names
    get_table_columns_and_constraints get_test_sql get_true_sql get_unit_test_sql
    get_updated_at_column_data_type handle_existing_table incremental_validate_on_schema_change
    information_schema_name is_incremental load_cached_relation load_csv_rows load_relation
    make_backup_relation make_hook_config make_intermediate_relation make_temp_relation
    materialized_view_execute_build_sql materialized_view_execute_no_op
    materialized_view_get_build_sql materialized_view_setup materialized_view_teardown
    noop_statement persist_docs post_snapshot process_schema_changes py_script_comment
    refresh_materialized_view replace reset_csv_table resolve_model_name run_hooks run_query
    safe_cast scalar_function_body_sql scalar_function_create_replace_signature_sql
    scalar_function_volatility_sql should_full_refresh should_revoke should_store_failures
    snapshot_check_all_get_existing_columns snapshot_get_time snapshot_hash_arguments
    snapshot_merge_sql snapshot_staging_table statement strategy_dispatch string_literal
    support_multiple_grantees_per_dcl_statement sync_column_schemas
    table_columns_and_constraints unique_key_fields unique_key_is_not_null unique_key_is_null
    unique_key_join_on unsupported_volatility_warning validate_doc_columns validate_fixture_rows
"""
_BY_ENGINE = {"snowflake": "get_current_query_tag set_query_tag unset_query_tag"}


def called_by_dbt(engine: str) -> list[str]:
    return f"{_CORE} {_BY_ENGINE.get(engine, '')}".split()
