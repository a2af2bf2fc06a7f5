"""The HTTP API, and the server for the page. Both are thin callers of `lintage.api`."""
