"""Run the suites named on the command line, or all of them."""

import sys
from importlib import import_module

from benchmarks.harness import SHARED, describe_machine

SUITES = ("lint", "health", "checks", "app", "lineage", "accuracy")

if not SHARED.is_dir():
    sys.exit(f"The benchmarks need the reference corpus. Set LINTAGE_SHARED (now {SHARED}).")
print(describe_machine())
for name in sys.argv[1:] or SUITES:
    import_module(f"benchmarks.{name}").main()
