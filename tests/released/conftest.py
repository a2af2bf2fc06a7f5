from tests.checks.conftest import webhook

__all__ = ["webhook"]
