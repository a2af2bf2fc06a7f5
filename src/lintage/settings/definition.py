"""What a team can set, with the defaults."""

from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec import Struct

from lintage.errors import LintageError, unknown
from lintage.model.severity import Severity
from lintage.model.subjects import RESOURCE_KINDS

DEFAULT_THRESHOLD = 5.0
SHOW_MODES = ("summary", "failing-items", "failing-rules", "all")
RESOURCE_TYPES = tuple(kind.resource_type for kind in RESOURCE_KINDS)


class Badge(Struct, frozen=True):
    icon: str
    threshold: float


DEFAULT_BADGES = {
    "first": Badge("🥇", 10.0),
    "second": Badge("🥈", 8.0),
    "third": Badge("🥉", 6.0),
    "wip": Badge("🚧", 0.0),
}


class LayerSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """One layer, in flow order. One with a built-in layer's name starts from its settings."""

    name: str
    select: tuple[str, ...] | str = ()
    default: str | None = None
    allowed: tuple[str, ...] | None = None
    incremental: bool | None = None
    role_required: bool | None = None
    staging: bool | None = None
    serving: bool | None = None
    history: bool | None = None


class WaiverSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Findings of `rule` do not count, up to and including the day that it `expires`."""

    rule: tuple[str, ...] | str
    reason: str
    select: tuple[str, ...] | str | None = None
    exclude: tuple[str, ...] | str = ()
    column: tuple[str, ...] | str = ()
    key: tuple[str, ...] | str = ()
    expires: Any = None
    optional: bool = False


class TeamSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """`members` are the owners and dbt groups, beside its own name, that stand for the team."""

    members: tuple[str, ...] | str = ()
    fail_under: float | None = None


class Settings(Struct, kw_only=True, frozen=True):
    """None stands for "as the preset has it"."""

    extends: tuple[str, ...] = ()
    preset: str | None = None
    packages: tuple[str, ...] = ()
    rule_namespaces: tuple[str, ...] = ()
    default_namespaces: bool = True
    disabled_rules: tuple[str, ...] = ()
    rules: dict[str, dict[str, Any]] = {}
    fail_project_under: float | None = None
    fail_any_item_under: float | None = None
    fail_on: Severity | None = None
    fail_team_under: float | None = None
    teams: dict[str, TeamSettings] = {}
    waivers: tuple[WaiverSettings, ...] = ()
    project_score_over: tuple[str, ...] | None = None
    badges: tuple[Badge, ...] = tuple(DEFAULT_BADGES.values())
    format: str | None = None
    show: str | None = None
    places: bool | None = None
    codeowners: bool | None = None
    skip_helpers: bool | None = None
    owner_keys: tuple[str, ...] = ("owner", "owners")
    role_keys: tuple[str, ...] = ("role", "entity_role", "biz_entity_role")
    grain_keys: tuple[str, ...] = ("grain", "biz_grain_note")
    business_key_keys: tuple[str, ...] = ("business_key", "business_keys")
    layers: tuple[LayerSettings, ...] = ()
    sql: bool = False
    pii_markers: tuple[str, ...] = (
        "pii",
        "contains_pii",
        "is_pii",
        "sensitive",
        "personal_data",
        "phi",
    )
    history_days: int = 90
    debug: bool = False

    def __post_init__(self) -> None:
        thresholds = {
            "fail_project_under": self.fail_project_under,
            "fail_any_item_under": self.fail_any_item_under,
            "fail_team_under": self.fail_team_under,
            **{f"teams.{name}.fail_under": it.fail_under for name, it in self.teams.items()},
        }
        for name, value in thresholds.items():
            if value is not None and not 0 <= value <= 10:
                raise LintageError(f"{name} must be from 0 to 10, not {value}.")
        if self.history_days < 1:
            raise LintageError("history_days must be at least 1.")
        if self.show not in (None, *SHOW_MODES):
            raise LintageError(unknown("show mode", str(self.show), SHOW_MODES))
        for kind in self.project_score_over or ():
            if kind not in RESOURCE_TYPES:
                raise LintageError(unknown("resource type", kind, RESOURCE_TYPES))
        first, second, third, wip = (badge.threshold for badge in self.badges)
        if not 10 >= first > second > third >= wip == 0:
            raise LintageError(
                "the `threshold` of `badges` must descend from at most 10, and wip's stays 0."
            )

    @property
    def project_threshold(self) -> float:
        return DEFAULT_THRESHOLD if self.fail_project_under is None else self.fail_project_under

    @property
    def item_threshold(self) -> float:
        return DEFAULT_THRESHOLD if self.fail_any_item_under is None else self.fail_any_item_under

    @property
    def has_team_threshold(self) -> bool:
        return bool(self.fail_team_under or any(it.fail_under for it in self.teams.values()))

    def replace(self, **changes: Any) -> "Settings":
        return Settings(**{**msgspec.structs.asdict(self), **changes})


def texts(values: str | Iterable[str]) -> tuple[str, ...]:
    """A lone string stands for a list of one."""
    return (values,) if isinstance(values, str) else tuple(values)
