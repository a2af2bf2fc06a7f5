# yaml-language-server: $schema=../../docs/schemas/checks.json
version: 1

schedules:
  - name: Flight Alerts Schedule
    targets: [flight_alerts_clean]
    cron: 0 * * * *
