"""Records of a warehouse that a user names by their file, whatever the project's platform."""

from lintage.platforms.dbt.catalog import read_catalog
from lintage.platforms.dbt.run_results import read_builds

__all__ = ["read_builds", "read_catalog"]
