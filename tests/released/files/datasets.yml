# Every key of a datasets file.
version: 1
name: harbour
platform:
  strategies: [merge, historize]
  merge_needs_source: false
  deletes_need_filter: true
layers:
  - rawcore
  - {name: bizcore, allowed: [table, view]}
sources:
  - name: Port.Ship
    description: Each ship that has called.
    owner: Pilots
    tags: [hourly]
    meta: {tier: 1}
    database: ops
    schema: port
    business_key: imo
    incremental: true
    increment_filter: seen_at >= :cutoff
    policies: [prod, test]
    columns: [imo, flag]
  - {name: Port.Berth, incremental: true, active: false}
models:
  - name: rc_ship
    layer: rawcore
    materialization: table
    inputs: Port.Ship
    strategy: merge
    merge_key: imo
    incremental_source: Port.Ship
    handle_deletes: true
    delete_key: imo
    historize: true
    columns:
      - name: imo
        description: The hull's number.
        type: integer
        tags: [key]
        meta: {pii: false}
        parents: [Port.Ship.imo]
      - {name: flag, active: false}
  - name: rc_call
    layer: rawcore
    inputs: [Port.Ship]
    strategy: append
    filtered: true
  - name: bc_ship
    layer: bizcore
    role: dimension
    grain: One row for each ship.
    business_key: [imo]
    owner: [Pilots, Customs]
    inputs:
      - {name: rc_ship, role: primary}
      - {name: rc_call, role: enrichment}
      - {name: Port.Berth, role: audit_only, active: false}
    joins:
      - {left: rc_ship, right: rc_call, type: left, condition: rc_ship.imo = rc_call.imo}
