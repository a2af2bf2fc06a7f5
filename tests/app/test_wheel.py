"""The package, as it is built with Node.js and without."""

import os
import shutil
import subprocess
import sys
import zipfile
from urllib.request import urlopen

import pytest

from tests.app.running import require_page, serving
from tests.support import ROOT

pytestmark = pytest.mark.slow

EXAMPLE = ROOT / "examples/adventure_works"


def unpacked_wheel(folder, path):
    """The environment in which Python finds the new wheel's Lintage, and no Node.js."""
    source = folder / "source"
    for name in ("src", "web"):
        shutil.copytree(
            ROOT / name, source / name, ignore=shutil.ignore_patterns("bundle", "node_modules")
        )
    (source / "web/node_modules").symlink_to(ROOT / "web/node_modules")
    for name in ("pyproject.toml", "hatch_build.py", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, source)
    command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel"]
    subprocess.run(command, cwd=source, env=os.environ | {"PATH": path}, check=True)
    zipfile.ZipFile(next(source.glob("dist/*.whl"))).extractall(folder / "site")
    return os.environ | {"PATH": "", "PYTHONPATH": str(folder / "site")}


def test_a_wheel_serves_the_app_with_no_node(tmp_path):
    require_page()
    with serving(EXAMPLE, env=unpacked_wheel(tmp_path, os.environ["PATH"])) as url:
        assert (tmp_path / "site/lintage/app/bundle/page.js").read_bytes() in urlopen(url).read()


def test_built_without_node_all_else_works(tmp_path):
    environment = unpacked_wheel(tmp_path, "")

    def run(command):
        arguments = [sys.executable, "-m", "lintage", command, EXAMPLE]
        return subprocess.run(
            arguments, env=environment, capture_output=True, text=True, timeout=60
        )

    assert run("lint").returncode == 0
    assert "Install Node.js" in run("serve").stderr
