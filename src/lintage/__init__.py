"""Lintage keeps a data platform's metadata healthy.

The public names are in `lintage.api.exports`. They are imported on first use, so that the command
starts quickly.
"""

from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from lintage.api.exports import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        import lintage.api.exports as exports

        if name == "__all__" or name in exports.__all__:
            return getattr(exports, name)
        raise AttributeError(f"module 'lintage' has no attribute {name!r}")
