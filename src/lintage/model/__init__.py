"""The common model that every reader fills and every rule reads. No I/O."""

from lintage.model.datasets import (
    Column,
    Constraint,
    Dataset,
    Duration,
    Freshness,
    Load,
    Seed,
    Snapshot,
    Source,
)
from lintage.model.design import Input, Join
from lintage.model.layers import Layer
from lintage.model.loading import Increment, Platform
from lintage.model.models import Model
from lintage.model.origin import CatalogColumn, Origin
from lintage.model.project import Project
from lintage.model.subjects import (
    Exposure,
    Macro,
    Metric,
    Resource,
    SavedQuery,
    SemanticModel,
    Subject,
    Test,
    UnitTest,
    normalize_name,
)

__all__ = [
    "CatalogColumn",
    "Column",
    "Constraint",
    "Dataset",
    "Duration",
    "Exposure",
    "Freshness",
    "Increment",
    "Input",
    "Join",
    "Layer",
    "Load",
    "Macro",
    "Metric",
    "Model",
    "Origin",
    "Platform",
    "Project",
    "Resource",
    "SavedQuery",
    "Seed",
    "SemanticModel",
    "Snapshot",
    "Source",
    "Subject",
    "Test",
    "UnitTest",
    "normalize_name",
]
