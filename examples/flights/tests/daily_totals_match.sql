select 1 as mismatch
where (select sum(alerts) from {{ ref("alert_metrics_daily") }})
    <> (select sum(alerts) from {{ ref("alert_metrics_by_airport") }})
