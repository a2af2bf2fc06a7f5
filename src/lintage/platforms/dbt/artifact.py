"""Decoding a JSON file that dbt wrote, and saying what is wrong with one that will not decode."""

from typing import TypeVar

import msgspec

from lintage.errors import LintageError
from lintage.files import map_bytes, read_bytes
from lintage.platforms.dbt.schema import Header

T = TypeVar("T")
H = TypeVar("H", bound=Header)

# dbt 2 declares v12, or v20 in its early previews.
_VERSIONS = {"manifest": {*range(4, 13), 20}, "catalog": {1}, "run-results": {4, 5, 6}}


class Artifact:
    """The bytes of one artifact, kept so that more of it can be decoded later."""

    def __init__(
        self, path: str, kind: str, *, mapped: bool = False, data: bytes | None = None
    ) -> None:
        self.path = path
        self._kind = kind
        self._data = data or (map_bytes(path) if mapped else read_bytes(path))

    def open(self, shape: type[H]) -> H:
        """Decode for the first time, checking the artifact's kind and version."""
        try:
            document = self.decode(shape)
        except LintageError:
            # A wrong kind or version explains the failure better than the decoder does.
            self._check_kind_and_version(self._header())
            raise
        self._check_kind_and_version(document)
        return document

    def decode(self, shape: type[T], part: msgspec.Raw | None = None) -> T:
        """Decode the whole file, or a `part` that an earlier decoding left raw."""
        try:
            if part is None:
                return self._decode_file(shape)
            return msgspec.json.decode(part, type=shape)
        except RecursionError:
            raise self._too_deep() from None
        except (msgspec.DecodeError, UnicodeError) as error:
            raise LintageError(f"{self.path}: not a valid dbt {self._kind}: {error}.") from error

    def _decode_file(self, shape: type[T]) -> T:
        try:
            return msgspec.json.decode(self._data, type=shape)
        except msgspec.ValidationError:
            raise
        except msgspec.DecodeError:
            self._data = self._as_strict_json()
            return msgspec.json.decode(self._data, type=shape)

    def _as_strict_json(self) -> bytes:
        """The file with quotes around each bare Infinity or NaN, which dbt writes from YAML."""
        import json

        try:
            return msgspec.json.encode(json.loads(self._data[:], parse_constant=str))
        except ValueError as error:
            cause = f"cut short or not JSON ({error})" if self._data[:].strip() else "empty"
            raise LintageError(
                f"{self.path}: the file is {cause}. Have dbt write it again."
            ) from None

    def _header(self) -> Header | None:
        try:
            return self._decode_file(Header)
        except (msgspec.ValidationError, UnicodeError):
            return None
        except RecursionError:
            raise self._too_deep() from None

    def _too_deep(self) -> LintageError:
        return LintageError(f"{self.path}: the JSON is nested too deeply.")

    def _check_kind_and_version(self, header: Header | None) -> None:
        # The URL ends in KIND/VERSION.json.
        schema_url = header.metadata.dbt_schema_version if header else ""
        *_, kind, file = f"/{schema_url}".split("/")
        if not kind:
            raise LintageError(
                f"{self.path}: not a dbt {self._kind}: it has no dbt_schema_version."
            )
        if kind != self._kind:
            raise LintageError(f"{self.path}: this is dbt's {kind} file, not its {self._kind}.")
        version = file.removesuffix(".json")
        if version not in (f"v{number}" for number in _VERSIONS[kind]):
            raise LintageError(
                f"{self.path}: {kind} {version} is not supported. Lintage reads those of dbt 1.0 "
                "to 2.0 (manifests v4 to v12)."
            )
