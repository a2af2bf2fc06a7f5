# Every name that the README and the manual of Lintage 0.1.0 show. Nothing may be taken out.

modules:
  lintage: [lint_project, init_project, fix_project, findings_of, leaderboard, create_baseline,
    prune_baseline, check_health, diff_projects, trace_columns, render, load_project, list_rules,
    LintageError, Settings, Report, Finding, HealthReport, DiffReport, Model, Source, Seed,
    Snapshot, Exposure, Macro, Test, UnitTest, SemanticModel, Metric, SavedQuery, Project, Dataset,
    Resource, Regex, Rule, RuleViolation, NOT_APPLICABLE, Severity, rule, rule_filter]
  lintage.model: [Model, Source, Seed, Snapshot, Exposure, Macro, Test, UnitTest, SemanticModel,
    Metric, SavedQuery, Project, Dataset, Resource, Column]
  lintage.testing: [failures, verdict, model, source, seed, snapshot, exposure, macro, data_test,
    project, build]
  # One for each action of `checks`, `schedules` and `groups`.
  lintage.api.checks: [open_checks, add, add_recommended, run, latest, history, digest, accept,
    pause, resume, remove, snooze, watch, schedules, save_schedule, remove_schedule, save_group,
    remove_group, Schedule, Group, Subscriber]

# Keywords, each with a value to call it with. Those of lint_project mirror its flags.
keywords:
  lint_project:
    select: tag:daily
    exclude: [report]
    selector: null
    changed_since: null
    state: null
    baseline: false
    preset: strict
    rules: []
    only: []
    namespaces: []
    disabled_rules: [tests.has_tests]
    fail_project_under: 1
    fail_any_item_under: 1
    fail_team_under: 1
    fail_on: high
    show: all
    debug: false
    sql: true
    record: true
    history: kept.db
    config: null
    settings: null
    packages: [extras]
    target_path: target
    run_dbt_parse: false
  create_baseline: {select: tag:daily, exclude: [report], preset: strict, sql: true, baseline: b.json}
  prune_baseline: {select: tag:daily, exclude: [report], preset: strict, sql: true, baseline: b.json}
  check_health: {select: tag:daily, fail_on: error, with_checks: true, record: true}
  fix_project: {select: [orders], write: true}

rule_options:
  hazard: true
  health: true
  opt_in: true
  needs: sql
  requires: [key]
  defers_to: docs.has_description
  in_code: true
  description: It has a key.

attributes:
  report: [score, badge, exit_code, evaluations, errors, passed]
  evaluation: [subject, results]
  result: [findings]
  violation: [message, column, key, severity, line]
  finding: [file, line, accepted]
  baseline change: [added, removed]
  health report: [datasets]
  dataset health: [level, findings]
  diff report: [changes]
  fix report: [edits, diff, left_alone]
  edit: [kind, path, dataset, column]
  rule set: [active, idle]
  check run: [results]
  check result: [check, status, message]
  severity: [LOW, MEDIUM, HIGH, CRITICAL]
  project: [models, sources, seeds, snapshots, exposures, macros, subjects]
  model: [unique_id, name, description, meta, tags, group, package_name, original_file_path,
    yaml_path, parents, config, raw, get, owners, columns, catalog_columns, constraints, children,
    all_tests, tests, layer, load, active, business_key, materialization, role, grain, inputs,
    joins, access, schema, lineage]
  source: [loader, freshness]
  snapshot: [strategy, unique_key]
  column: [name, description, data_type, meta, tags, constraints, tests]
  lineage: [grain]

flags:
  init: [--force, --package]
  lint: [--config, --package, --target-path, -p, --run-dbt-parse, -s, --select, -e, --exclude,
    --selector, --state, --preset, -n, --namespace, --disabled-rule, --rule, --sql, --baseline,
    --no-baseline, --changed-since, -m, --manifest, -f, --format, -o, --show, --fail-project-under,
    --fail-any-item-under, --fail-team-under, --fail-on, -d, --debug, --record, --history]
  health: [--config, --package, --target-path, -p, --run-dbt-parse, -s, --select, -e, --exclude,
    --selector, --state, --changed-since, -f, -o, --fail-on, --record, --with-checks, --history]
  baseline create: [--config, --package, --target-path, -p, --run-dbt-parse, -s, --select, -e,
    --exclude, --selector, --state, --preset, --sql, --baseline]
  baseline prune: [--config, --package, --target-path, -p, --run-dbt-parse, -s, --select, -e,
    --exclude, --selector, --state, --preset, --sql, --baseline]
  fix: [--config, --package, --target-path, -p, --run-dbt-parse, -s, --select, -e, --exclude,
    --selector, --state, --write, --remove-stale, --verbose]
  teams: [--config, --package, --target-path, -p, --run-dbt-parse, -s, --select, -e, --exclude,
    --selector, --state, -f]
  checks add: [--project, --package, --run-dbt-parse, --warehouse, --catalog, --target,
    --profiles-dir, --timeout, --history, -s, --schedule, --recommended, --group, --column,
    --columns, --name, --severity, --note, --escalate-after, --allowance, --allow-widening,
    --column-type, --min, --max, --trend, --deviations, --window, --values, --pattern, --tolerance,
    --to, --to-column]
  checks run: [--project, --package, --run-dbt-parse, --warehouse, --catalog, --target,
    --profiles-dir, --timeout, --history, -s, --group, --type, --schedule, --inputs, -f, -o,
    --fail-on, --samples, --run-results, --new-history, --no-alerts, --watch]
  checks list: [-s, --group, --type, --schedule]
  checks history: [-s, --group, --type, --schedule, --limit]
  checks digest: [-s, --group, --type, --schedule, --send]
  checks accept: [-s, --group, --type, --schedule]
  checks pause: [-s, --group, --type, --schedule]
  checks resume: [-s, --group, --type, --schedule]
  checks remove: [-s, --group, --type, --schedule]
  checks snooze: [-s, --group, --type, --schedule, --for, --reason]
  schedules add: [-s, --triggers, --builds, --cron, --timezone]
  schedules list: []
  schedules show: []
  groups list: []
  groups subscribe: [--critical-only]
  diff: [--config, --package, --target-path, -p, --run-dbt-parse, -f, -o, --allow-unjudged]
  lineage: [--config, --package, --target-path, -p, --run-dbt-parse, -s, --select, -e, --exclude,
    --selector, --state, --column, --upstream, -f]
  serve: [--config, --package, --target-path, -p, --run-dbt-parse, --sql, --host, --warehouse,
    --catalog, --target, --profiles-dir, --timeout, --history]
  report: [-o, --sql, --package]
  rules: [--config]
  list: [--preset, -n, --namespace, --disabled-rule, -f, --format, --title]
  schema: []
  completion: []

# Each command line must run with each of these values at its end.
choices:
  lint --preset: [minimal, recommended, strict, dbt-project-evaluator, dbt-score]
  lint -f: [text, json, plain, manifest, ascii, sarif, github, gitlab, junit, markdown, badge, svg]
  lint --show: [summary, failing-items, failing-rules, all]
  lint --fail-on: [low, medium, high, critical]
  health -f: [text, json, sarif, github, gitlab, junit, markdown, badge, svg]
  health --fail-on: [warning, error]
  teams -f: [json]
  lineage -s orders -f: [json, mermaid]
  diff target/manifest.json -f: [json, markdown]
  checks run -f: [json, junit]
  checks run --fail-on: [moderate]
  checks add schema -s orders --allowance: [EXACT_MATCH_ORDERED_COLUMNS,
    EXACT_MATCH_UNORDERED_COLUMNS, COLUMN_ADDITIONS_ALLOWED, COLUMN_ADDITIONS_ALLOWED_STRICT]
  checks add row_count -s orders --trend: [increases, never_decreases, constant, never_increases,
    decreases]
  list -f: [markdown]
  schema: [settings, datasets, checks]
  completion: [bash, zsh, fish]

settings: [extends, preset, packages, rule_namespaces, default_namespaces, disabled_rules, rules,
  fail_project_under, fail_any_item_under, fail_on, fail_team_under, teams, waivers,
  project_score_over, badges, skip_helpers, owner_keys, codeowners, role_keys, grain_keys,
  business_key_keys, layers, sql, pii_markers, history_days, format, show, places, debug]

selector_methods: [tag, path, file, fqn, source, exposure, metric, semantic_model, unit_test,
  saved_query, database, schema, package, group, access, version, resource_type, test_name,
  test_type, layer, team, config.materialized, state, id]

# Each rule, with its own settings.
rules:
  code.avoids: [pattern, comments, message]
  code.has_few_joins: [at_most]
  code.has_no_final_semicolon: []
  code.is_short: [max_lines, all_lines]
  code.macro_has_few_arguments: [at_most]
  code.macro_is_short: [max_lines]
  code.macro_is_used: []
  code.names_its_columns: []
  code.references_exist: []
  columns.are_declared: [exact_case]
  columns.are_present: [names, types]
  columns.descriptions_agree: [ignore]
  columns.have_types: [percent]
  columns.name_implies_type: [pattern, types, declared_only]
  columns.type_implies_name: [types, pattern, declared_only]
  columns.use_preferred_name: [name, instead_of, exceptions]
  cost.exposure_reads_tables: [sources, unstored]
  cost.reused_model_is_stored: [max_readers, unstored, thin_views]
  cost.run_is_within_limits: [max_seconds, max_gigabytes]
  cost.schema_change_is_stated: []
  cost.seed_is_small: [max_bytes, max_rows]
  cost.view_chain_is_short: [at_most, unstored]
  dependencies.append_reads_only_new_rows: []
  dependencies.follows_layer_order: [staging_only]
  dependencies.has_no_cycle: []
  dependencies.merge_source_is_incremental: []
  dependencies.merge_upstream_is_loaded: []
  dependencies.upstream_exists: []
  dependencies.upstream_is_active: []
  docs.columns_are_described: [placeholders, min_length, declared_only, ephemeral]
  docs.copied_columns_are_described: []
  docs.description_is_its_own: []
  docs.has_description: [placeholders, min_length, all_macros]
  docs.has_example_query: []
  docs.macro_arguments_are_described: [placeholders, min_length, declared_only]
  docs.public_model_is_described: [min_length, catalog]
  fields.meet_requirement: [field, present, one_of, none_of, matches, does_not_match, at_least,
    at_most, contains, contains_any, contains_one, optional, columns, declared_only, message]
  governance.deprecation_is_not_overdue: []
  governance.has_contract: [public_only]
  governance.reads_nothing_deprecated: []
  governance.reads_public_models: []
  governance.refs_pin_versions: []
  governance.shared_model_is_versioned: []
  graph.does_not_rejoin: [sole_reader_only]
  graph.has_few_inputs: [at_most, of]
  graph.has_few_readers: [at_most, by, leaves_only]
  graph.has_inputs: [at_least, of]
  graph.inputs_are_allowed: [allow, deny, deny_kinds, of]
  graph.is_read: [at_least, by]
  graph.sources_are_not_mixed: []
  graph.sources_enter_by_staging: []
  graph.staging_reads_no_staging: []
  incremental.deletes_are_scoped: []
  incremental.deletes_have_key: []
  incremental.history_is_set_up: []
  incremental.history_name_is_earned: []
  incremental.incremental_model_filters: []
  incremental.load_fits_layer: []
  incremental.merge_has_key: []
  incremental.merge_has_source: []
  incremental.merge_key_columns_exist: []
  incremental.microbatch_input_has_event_time: []
  incremental.only_incremental_models_filter: [on_every_target]
  incremental.serving_does_not_merge: []
  incremental.settings_are_complete: []
  incremental.snapshot_has_strategy: []
  incremental.snapshot_has_unique_key: []
  incremental.source_has_policy: [environments]
  incremental.strategy_fits_materialization: []
  incremental.strategy_is_supported: []
  keys.grain_is_known: []
  keys.grain_is_tested: []
  keys.has_one_primary_key: []
  keys.key_is_tested: [declared_only]
  keys.key_test_can_fail: []
  keys.merge_key_is_tested: []
  keys.single_key_is_on_its_column: []
  keys.single_uniqueness_test_is_on_its_column: []
  layout.entries_have_models: []
  layout.folder_is_allowed: [under, folders]
  layout.has_yaml_entry: []
  layout.is_in_layer_folder: [by_source]
  layout.source_is_in_its_folder: [beside_readers]
  layout.yaml_is_beside_code: [subfolders]
  layout.yaml_is_named_by_convention: [names]
  materialization.business_is_not_staged: []
  materialization.deletes_agree_with_upstream: []
  materialization.history_has_stored_base: []
  materialization.is_allowed_in_layer: []
  materialization.matches_layer_default: []
  materialization.python_model_reads_relations: []
  materialization.serving_is_not_stored: []
  naming.case_agrees_with_warehouse: []
  naming.has_layer_prefix: [prefixes]
  naming.is_snake_case: []
  naming.macro_is_named_like_its_file: []
  naming.macro_is_snake_case: []
  ownership.exposure_owner_is_reachable: [fields]
  ownership.has_owner: []
  ownership.owner_is_known: [owners]
  privacy.marks_follow_the_data: [markers]
  privacy.personal_columns_are_marked: [pattern]
  privacy.personal_data_stays_inside: [markers]
  project.doc_blocks_are_used: []
  project.has_coverage: [of, percent]
  semantics.columns_come_from_inputs: []
  semantics.core_entity_has_grain: []
  semantics.core_entity_key_is_its_own: []
  semantics.dimension_has_key: []
  semantics.dimension_is_not_built_from_fact: []
  semantics.enrichment_has_primary: []
  semantics.enrichment_keeps_primary_rows: []
  semantics.has_known_role: []
  semantics.inputs_are_joined: []
  semantics.joins_have_predicates: []
  semantics.query_tree_is_complete: []
  semantics.query_tree_is_in_place: []
  semantics.query_tree_is_ordered: []
  semantics.role_is_in_business_layer: []
  semantics.role_matches_name: []
  semantics.serving_names_are_safe: []
  semantics.serving_names_are_short: [max_dataset, max_column]
  sources.has_freshness: [opt_outs, limits]
  sources.is_declared_once: []
  sources.system_is_described: [min_length]
  sql.columns_are_read: []
  sql.columns_have_lineage: [exempt]
  sql.cross_joins_are_meant: [allow_explicit]
  sql.declared_types_hold: []
  sql.documented_columns_exist: []
  sql.needed_columns_exist: []
  sql.parents_have_the_columns: []
  sql.produced_columns_are_documented: []
  sql.source_columns_are_named: []
  sql.source_columns_are_read: []
  sql.tables_are_referenced: []
  tests.columns_are_tested: [columns, names, declared_only]
  tests.foreign_keys_are_tested: [columns, to, field]
  tests.has_tests: [at_least, names, type, distinct]
  tests.is_not_repeated: []
  tests.key_is_not_null: []
  waivers.has_expiry: []
  waivers.is_in_date: []
  waivers.is_needed: []

preset_rules:
  dbt-score:
    - dbt_score.rules.generic.columns_have_description
    - dbt_score.rules.generic.has_description
    - dbt_score.rules.generic.has_example_sql
    - dbt_score.rules.generic.has_no_unused_is_incremental
    - dbt_score.rules.generic.has_owner
    - dbt_score.rules.generic.has_uniqueness_test
    - dbt_score.rules.generic.seed_columns_have_description
    - dbt_score.rules.generic.seed_has_description
    - dbt_score.rules.generic.seed_has_owner
    - dbt_score.rules.generic.single_column_uniqueness_at_column_level
    - dbt_score.rules.generic.single_pk_defined_at_column_level
    - dbt_score.rules.generic.snapshot_has_strategy
    - dbt_score.rules.generic.snapshot_has_unique_key
    - dbt_score.rules.generic.sql_has_reasonable_number_of_lines
    - dbt_score.rules.macros.macro_arguments_have_description
    - dbt_score.rules.macros.macro_has_description
    - dbt_score.rules.macros.macro_name_follows_naming_convention
  dbt-project-evaluator:
    - evaluator.chained_views_dependencies
    - evaluator.direct_join_to_source
    - evaluator.documentation_coverage
    - evaluator.duplicate_sources
    - evaluator.exposure_parents_materializations
    - evaluator.exposures_dependent_on_private_models
    - evaluator.exposures_dependent_on_private_models_2
    - evaluator.hard_coded_references
    - evaluator.marts_or_intermediate_dependent_on_source
    - evaluator.missing_primary_key_tests
    - evaluator.missing_primary_key_tests_2
    - evaluator.model_directories
    - evaluator.model_fanout
    - evaluator.model_naming_conventions
    - evaluator.multiple_sources_joined
    - evaluator.public_models_without_contract
    - evaluator.rejoining_of_upstream_concepts
    - evaluator.root_models
    - evaluator.source_directories
    - evaluator.source_fanout
    - evaluator.sources_without_freshness
    - evaluator.staging_dependent_on_marts_or_intermediate
    - evaluator.staging_dependent_on_staging
    - evaluator.test_coverage
    - evaluator.test_directories
    - evaluator.too_many_joins
    - evaluator.undocumented_models
    - evaluator.undocumented_public_models
    - evaluator.undocumented_source_tables
    - evaluator.undocumented_sources
    - evaluator.unused_sources
