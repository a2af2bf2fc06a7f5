groups:
  - name: operations
    owner: {name: Operations, email: operations@example.com}

models:
  - name: alert_metrics_daily
    description: One row a day, with how many alerts were raised and how fast they were resolved.
    columns:
      - name: alert_date
        description: The day on which the alerts were raised, in UTC.
        data_tests: [unique]
      - name: alerts
        description: How many alerts were raised.
      - name: high_priority_alerts
        description: How many of them had high priority.
      # Flaw: a placeholder is not a description.
      - name: mean_minutes_to_resolve
        description: TODO

  # Flaw: nothing tests that a city and a priority identify a row.
  - name: alert_metrics_by_airport
    description: Alerts by city of departure and priority.
    columns:
      - name: city
        description: The city of departure.
        data_tests: [not_null]
      - name: priority
      - name: alerts

  - name: open_alerts
    description: One row for each alert that is not yet resolved.
    config:
      materialized: view
    latest_version: 2
    columns:
      - name: alert_id
        description: The control system's number for the alert.
        data_tests: [unique]
      - name: flight_number
        description: The flight that the alert is about.
      - name: raised_at
        description: When the alert was raised, in UTC.
    versions:
      - v: 1
        columns:
          - include: all
            exclude: [raised_at]
      - v: 2

exposures:
  - name: alerts_dashboard
    label: Flight alerts dashboard
    description: The wall display in the operations control centre.
    type: dashboard
    owner: {name: Operations, email: operations@example.com}
    depends_on:
      - ref("alert_metrics_daily")
      - ref("alert_metrics_by_airport")
