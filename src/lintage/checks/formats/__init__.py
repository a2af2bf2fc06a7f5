"""Checks and schedules as text, JSON and JUnit."""
