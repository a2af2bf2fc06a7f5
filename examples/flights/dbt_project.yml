name: flights
profile: flights

flags:
  send_anonymous_usage_stats: false

# Stands in for the loader that would fill the raw schema.
on-run-start:
  - "{{ load_raw_tables() }}"

models:
  flights:
    +materialized: table
    clean:
      +tags: [hourly]
    metrics:
      +tags: [daily]
      +group: operations
