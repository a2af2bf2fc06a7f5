"""Live checks: their definitions, schedules, evaluation and alerts."""
