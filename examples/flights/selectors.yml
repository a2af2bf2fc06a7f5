selectors:
  - name: dashboard
    description: What the dashboard needs, apart from its raw inputs.
    definition:
      union:
        - method: exposure
          value: alerts_dashboard
          parents: true
        - exclude:
            - "source:*"
  - name: stored_daily
    definition:
      intersection:
        - tag: daily
        - "config.materialized:table"
  - name: near_clean
    definition:
      union:
        - method: selector
          value: stored_daily
        - method: fqn
          value: flight_alerts_clean
          parents: true
          parents_depth: 1
        - exclude:
            - "source:flight_ops.status_mapping"
