# Reviewed by Sales.
version: 1

groups:
  - name: Operations
    subscribers:
    - url_env: HOOK
    - url_env: OTHER_HOOK
      critical_only: true

schedules:
  - name: Nightly
    targets: [report]
    builds: ancestors
    cron: 30 2 * * *
    timezone: Europe/Lisbon
  - name: After orders
    targets: [report]
    triggers: [orders]
    builds: between


# One of each type.
checks:
  - name: orders.schema
    type: schema
    dataset: model.shop.orders
    allowance: COLUMN_ADDITIONS_ALLOWED_STRICT
    allow_widening: true
    columns:
      id: INTEGER
      customer_id: INTEGER
      code: VARCHAR
      amount: INTEGER
      placed_at: TIMESTAMP
  - name: orders.column.amount
    type: column
    dataset: model.shop.orders
    column: amount
    column_type: integer
  - name: customers.column_count
    type: column_count
    dataset: model.shop.customers
    min: 1
    max: 1
  # Added after the outage.
  - name: orders keep coming
    type: row_count
    dataset: model.shop.orders
    note: 'A fall means: the extract was cut short.'
    trend: never_decreases
  - name: orders.freshness.placed_at
    type: freshness
    dataset: model.shop.orders
    max: 36500d
    column: placed_at
  - name: orders.last_updated
    type: last_updated
    dataset: model.shop.orders
    max: 36500d
  - name: orders.primary_key
    type: primary_key
    dataset: model.shop.orders
    columns: [id, customer_id]
  - name: orders.null_share.code
    type: null_share
    dataset: model.shop.orders
    severity: critical
    groups: [Operations]
    column: code
  - name: orders.unique_share.customer_id
    type: unique_share
    dataset: model.shop.orders
    escalate_after: 8
    min: 50%
    column: customer_id
  - name: orders.allowed_values.code
    type: allowed_values
    dataset: model.shop.orders
    column: code
    tolerance: 5%
    values: [A, 'no', '010']
  - name: orders.pattern.code
    type: pattern
    dataset: model.shop.orders
    groups: [Operations]
    column: code
    pattern: '[B-Z]\d*'
    snooze:
      until: '2999-03-03T10:00:00Z'
      reason: Codes are being replaced.
  - name: orders.range.placed_at
    type: range
    dataset: model.shop.orders
    column: placed_at
    min: '2025-01-01'
    max: '2025-12-31'
  - name: orders.mean.amount
    type: mean
    dataset: model.shop.orders
    deviations: 3.0
    window: 10
    column: amount
    accepted: '2025-03-03T08:00:00Z'
  - name: orders.median.amount
    type: median
    dataset: model.shop.orders
    min: 10
    max: 500
    column: amount
  - name: orders.relation.customer_id
    type: relation
    dataset: model.shop.orders
    column: customer_id
    to: model.shop.customers
    to_column: id
  - name: customers.build_status
    type: build_status
    dataset: model.shop.customers
  - name: orders.build_duration
    type: build_duration
    dataset: model.shop.orders
    max: 5m  # The warehouse is small.
  - name: Nightly.schedule_status
    type: schedule_status
    schedule: Nightly
  - name: Nightly.schedule_duration
    type: schedule_duration
    schedule: Nightly
    trend: never_increases
  - name: report.row_count
    type: row_count
    dataset: model.shop.report
    min: 100
    paused: true
