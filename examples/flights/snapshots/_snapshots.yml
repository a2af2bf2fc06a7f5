# Flaw: this snapshot has no owner and declares no columns.
snapshots:
  - name: priority_history
    description: How the names of the priority codes have changed.
    relation: source("flight_ops", "priority_mapping")
    config:
      unique_key: priority_code
      strategy: check
      check_cols: [priority]
