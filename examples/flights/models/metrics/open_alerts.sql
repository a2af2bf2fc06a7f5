select alert_id, flight_number, raised_at
from {{ ref("flight_alerts_clean") }}
where status <> 'Resolved'
