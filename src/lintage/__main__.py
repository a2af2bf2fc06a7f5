from lintage.cli.main import run

run()
