flights:
  target: dev
  outputs:
    dev:
      type: duckdb
      path: "{{ env_var('FLIGHTS_DATABASE', 'flights.duckdb') }}"
