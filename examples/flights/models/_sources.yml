sources:
  - name: flight_ops
    description: Hourly extracts from the operations control system.
    schema: raw
    config:
      meta: {owner: Data Platform}
    tables:
      - name: flight_alerts
        description: One row for each alert raised on a flight.
        config:
          tags: [hourly]
          loaded_at_field: raised_at
          freshness:
            warn_after: {count: 6, period: hour}
        columns:
          - name: alert_id
            description: The control system's number for the alert.
            data_tests: [unique, not_null]
      # Flaw: the two mappings set no freshness limit.
      - name: priority_mapping
        description: The name of each priority code.
      - name: status_mapping
        description: The name of each status code.
