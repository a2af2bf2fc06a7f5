select
    cast(raised_at as date) as alert_date,
    count(*) as alerts,
    count(*) filter (where priority = 'High') as high_priority_alerts,
    avg(minutes_to_resolve) as mean_minutes_to_resolve
from {{ ref("flight_alerts_clean") }}
group by 1
