"""The real server and a real browser, on loopback."""

import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

from lintage.app.page import BUNDLE
from tests.support import missing

_OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


def require_page():
    if not Path(BUNDLE, "page.js").exists():
        missing("The page is not built. Install Node.js 20 or later, and run `make page`.")


@contextmanager
def serving(*arguments, program=(sys.executable, "-m", "lintage"), **options):
    """Gives the server's URL."""
    command = [*program, "serve", *map(str, arguments), "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options) as server:
        try:
            line = server.stderr.readline()
            assert "Lintage is at" in line, line + server.stderr.read()
            yield re.search(r"http://\S+", line)[0]
        finally:
            server.kill()


@contextmanager
def chromium():
    if not (path := shutil.which("chromium")):
        missing("Chromium is not installed. Run `apt-get install chromium`.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_OFFLINE)
