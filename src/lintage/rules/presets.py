"""Starting sets of rules."""

from lintage.lint.configure import Preset
from lintage.rules import catalogue


def recommended() -> Preset:
    """What nearly every team would agree with: each built-in rule that is not opt-in."""
    return Preset(rules=list(catalogue().values()))
