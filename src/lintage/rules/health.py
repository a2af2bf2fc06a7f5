"""Decorators for the rules that decide a dataset's health. Severity follows the harm."""

from lintage.lint import Severity, rule

# Untidy, with no effect on a load.
untidy = rule(severity=Severity.LOW, hazard=True, health=True)
# Loads, but a setting is ignored or the meaning is in doubt.
doubtful = rule(severity=Severity.MEDIUM, hazard=True, health=True)
# The platform refuses it, or silently loads it wrongly.
broken = rule(severity=Severity.HIGH, hazard=True, health=True)
