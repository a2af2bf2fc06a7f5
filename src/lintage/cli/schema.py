"""lintage schema"""

from argparse import Namespace

from lintage.api.schemas import FILES, json_schema
from lintage.cli import console, options
from lintage.output.json import to_json


def add_arguments(parser: options.Parser) -> None:
    parser.add_argument("file", choices=FILES, help="the kind of file to print the schema of")


def run(arguments: Namespace) -> int:
    console.show([to_json(json_schema(arguments.file))])
    return 0
