macros:
  - name: load_raw_tables
    description: Fills the raw schema from the CSV files in data/, on the first run.
  - name: minutes_between
    description: Whole minutes from one timestamp to another.
    arguments:
      - name: earlier
        description: The first timestamp.
      - name: later
        description: The second timestamp.
