select
    airports.city,
    alerts.priority,
    count(*) as alerts
from {{ ref("flight_alerts_clean") }} as alerts
join {{ ref("airports") }} as airports on alerts.origin = airports.airport_code
group by 1, 2
