"""lintage serve"""

import gc
import sys
from argparse import Namespace

from lintage.app.page import page
from lintage.cli import console, options
from lintage.workspace.workspace import Workspace


def add_arguments(parser: options.Parser) -> None:
    options.add_path(parser)
    parser.add_argument("--sql", action="store_true", help="also run the rules that read SQL")
    options.add_access(parser)
    help = "where to listen (default: 127.0.0.1); any but loopback needs LINTAGE_TOKEN"
    parser.add_argument("--host", default="127.0.0.1", metavar="ADDRESS", help=help)
    parser.add_argument("--port", type=int, default=8570, help="default: 8570; 0 picks a free one")
    parser.add_argument("--no-browser", action="store_true", help="do not open the page")


def run(arguments: Namespace) -> int:
    # Imported here, so that --help and completion work without the extra.
    from lintage.app.server import serve, token_for
    from lintage.app.session import Session
    from lintage.checks.suite import Access

    # Refuse at once, not after a large project has been read.
    page()
    token_for(arguments.host)
    reading = options.input_options(arguments)
    reading["short_lived"] = False
    workspace = Workspace(arguments.path, {"sql": arguments.sql or None}, **reading)
    session = Session(workspace, Access(**options.access(arguments)))
    # A server needs the collector, but not its walks over the whole project, nor one for every
    # few hundred objects while YAML or SQL is parsed.
    gc.freeze()
    gc.set_threshold(200_000)
    gc.enable()

    def announce(url: str) -> None:
        console.tell(f"Lintage is at {url} (Ctrl-C stops it)")
        if not arguments.no_browser and sys.stdout and sys.stdout.isatty():
            import threading
            import webbrowser

            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()

    serve(session, arguments.host, arguments.port, announce)
    return 0
