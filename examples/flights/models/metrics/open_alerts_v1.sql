select alert_id, flight_number
from {{ ref("flight_alerts_clean") }}
where status <> 'Resolved'
