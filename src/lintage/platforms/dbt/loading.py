"""How each dbt model is loaded. This is read apart from the rest, since not every run needs it."""

import re
from functools import cache

from lintage.model import Dataset, Load, Model, Project, Snapshot, Test
from lintage.model.graph import reachable
from lintage.model.jinja import tags, without_comments
from lintage.model.loading import MERGES
from lintage.platforms.dbt import strategies
from lintage.platforms.dbt.entries import as_list
from lintage.platforms.dbt.origin import ManifestOrigin

_FULL_RELOADS = ("view", "table", "ephemeral", "materialized_view", "dynamic_table")

# Some tables are created empty, and filled by hooks.
_FILTERS = re.compile(
    r"(?i)is_incremental|dbt\.this|_dbt_max_partition"
    r"|\bwhere\s+(?:1\s*=\s*[02]|0\s*=\s*1|false)\b|\blimit\s+0\b"
)
# What differs from one run to the next.
_MOMENT = re.compile(
    r"(?i)current_(?:date|time)|run_started_at"
    r"|\b(?:(?:utc)?now|get(?:utc)?date|sysdate|today|(?:env_)?var)\s*\("
)
# A hook inside it may hold `}}`, so it ends only where its quotes are balanced.
_CONFIG = re.compile(r"""(?s)\{\{-?\s*config\s*\((?:"[^"]*"|'[^']*'|[^"'])*?\)\s*-?\}\}""")
_COMPUTED_MATERIALIZATION = r"""materialized["']?\s*[=:](?!\s*["']\w+["']\s*[,)}])"""
_GRAIN = re.compile(r"(?i)\bone (?:row|record) (?:per|for each|for every) [^.,;\n]+")


def read_loading(project: Project, origin: ManifestOrigin) -> None:
    reader = _LoadReader(project, origin)
    for subject in project.subjects.values():
        if isinstance(subject, Model):
            if "one r" in subject.description.lower() and (
                prose := _GRAIN.search(subject.description)
            ):
                subject.grain = prose[0]
            if subject.materialization == "incremental":
                subject.load = reader.incremental(subject)
            elif "incremental" in (subject.raw_code or ""):
                subject.load = reader.other(subject)
        elif isinstance(subject, Snapshot):
            subject.load = reader.snapshot(subject)
        elif isinstance(subject, Test) and subject.type == "relationships":
            for parent in subject.parents:
                own = isinstance(parent, Dataset) and subject in parent.all_tests
                if isinstance(parent, Dataset) and (len(subject.parents) == 1 or not own):
                    parent.referring_tests += (subject,)


class _LoadReader:
    def __init__(self, project: Project, origin: ManifestOrigin) -> None:
        self._adapter = project.adapter
        self._origin = origin
        self._macro_facts = cache(self._read_macro)
        self._macro_names = {key.rpartition(".")[2] for key in origin.manifest.macros or ()}

    def incremental(self, model: Model) -> Load:
        config = model.config
        stated = config.get("incremental_strategy")
        stated = None if stated == "default" else stated
        strategy = str(stated or strategies.default_strategy(self._adapter, config))
        has_macro = f"get_incremental_{strategy.replace('+', '_')}_sql" in self._macro_names
        filters = self._filters(model, strategy)
        if strategy == "microbatch":
            for parent in model.parents:
                if isinstance(parent, Dataset):
                    parent.event_time = parent.config.get("event_time")
        model.all_columns_declared = model.has_contract
        return Load(
            strategy=strategy,
            refused=strategies.refusal(self._adapter, strategy, has_macro) if stated else None,
            gaps=tuple(strategies.model_gaps(self._adapter, strategy, config, filters)),
            merge_key=tuple(as_list(config.get("unique_key"))),
            filters=filters,
        )

    def snapshot(self, snapshot: Snapshot) -> Load:
        has_macro = f"snapshot_{snapshot.strategy}_strategy" in self._macro_names
        gaps = strategies.snapshot_gaps(snapshot.config, has_macro)
        return Load(strategy="snapshot", gaps=tuple(gaps))

    def other(self, model: Model) -> Load:
        """A model that mentions incremental loading and is not incremental, on this target."""
        own = " ".join(tags(model.raw_code or ""))
        written = str(self._origin.stated_config(model.unique_id).get("materialized"))
        chosen_in_code = re.search(_COMPUTED_MATERIALIZATION, own)
        if chosen_in_code or "{" in written or model.materialization not in _FULL_RELOADS:
            return Load(varies_by_target=True)
        # A strategy that is only inherited from a folder is no mistake.
        if "incremental_strategy" in own and (strategy := model.config.get("incremental_strategy")):
            reason = f"it needs an incremental model, and this is a {model.materialization}"
            return Load(strategy=str(strategy), ignored=reason)
        return Load()

    def _filters(self, model: Model, strategy: str) -> bool | None:
        code = without_comments(_CONFIG.sub("", model.raw_code or ""))
        if strategy == "microbatch" or model.config.get("partitions") or _has_filter(code):
            return True
        # dbt also records a direct call that sits in a SQL comment.
        direct = set(self._origin.macros_of(model.unique_id)) - {"macro.dbt.is_incremental"}
        macros = [self._macro_facts(each) for each in reachable(direct, self._origin.macros_called)]
        if any(filters for filters, _ in macros):
            return True
        # A window that moves with the clock, or an append that stamps each run, may well be meant.
        scope = code.lower().partition("where")[2] if strategy in MERGES else code
        moves = _MOMENT.search(scope) or (scope and any(moves for _, moves in macros))
        return None if moves or not code.strip() or model.config.get("pre-hook") else False

    def _read_macro(self, macro_id: str) -> tuple[bool, bool]:
        """Whether the macro filters, and whether it differs from run to run."""
        macro = self._origin.cached_macro(macro_id)
        code = without_comments((macro and macro.macro_sql) or "")
        return _has_filter(code), bool(_MOMENT.search(code))


def _has_filter(code: str) -> bool:
    return bool(_FILTERS.search(code)) or any(re.search(r"\bthis\b", tag) for tag in tags(code))
