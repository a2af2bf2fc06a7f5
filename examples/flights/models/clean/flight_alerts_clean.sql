select
    alerts.alert_id,
    alerts.flight_number,
    alerts.origin,
    alerts.destination,
    alerts.category,
    priorities.priority,
    statuses.status,
    alerts.raised_at,
    {{ minutes_between("alerts.raised_at", "alerts.resolved_at") }} as minutes_to_resolve,
    alerts.comment
from {{ source("flight_ops", "flight_alerts") }} as alerts
left join {{ source("flight_ops", "priority_mapping") }} as priorities
    on alerts.priority_code = priorities.priority_code
left join {{ source("flight_ops", "status_mapping") }} as statuses
    on alerts.status_code = statuses.status_code
