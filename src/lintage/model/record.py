"""The base of the model's classes."""

from typing import Any

from msgspec import Struct


class Record(Struct, eq=False):
    """A struct whose fields can also be read by name, as from a dict. It equals only itself."""

    def get(self, name: str, default: Any = None) -> Any:
        return getattr(self, name, default)

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)

    def __contains__(self, name: str) -> bool:
        return name in self.__struct_fields__

    def items(self) -> list[tuple[str, Any]]:
        return [(name, getattr(self, name)) for name in self.__struct_fields__]
