"""Prints the API's OpenAPI schema."""

import json

from lintage.app.server import create_app

print(json.dumps(create_app(None).openapi_schema.to_schema(), indent=2))
