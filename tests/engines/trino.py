"""A one-node Trino with the memory connector. Nobody may read a table named `forbidden`."""

import json
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

from trino.dbapi import Connection

from tests.engines import Server
from tests.engines.process import serving
from tests.postgres import free_port
from tests.support import ROOT, missing, write

HOME = ROOT / ".envs" / "trino"
RULES = {
    "tables": [
        {"user": "lintage", "table": "forbidden", "privileges": []},
        {"privileges": ["SELECT", "INSERT", "DELETE", "UPDATE", "OWNERSHIP", "GRANT_SELECT"]},
    ]
}


@contextmanager
def running():
    installed = HOME / "opt" / "trino-server"
    if not installed.exists():
        missing(
            "Trino is not installed. Run "
            "`micromamba create -y -p ./.envs/trino -c conda-forge trino-server=434`."
        )
    with tempfile.TemporaryDirectory() as folder:
        port = free_port()
        settings = {
            "coordinator": "true",
            "node.environment": "test",
            "node.bind-ip": "127.0.0.1",
            "node.internal-address": "127.0.0.1",
            "http-server.http.port": port,
            "http-server.log.enabled": "false",
            "discovery.uri": f"http://127.0.0.1:{port}",
            "web-ui.enabled": "false",
        }
        files = {
            "etc/config.properties": "".join(f"{key}={it}\n" for key, it in settings.items()),
            "etc/catalog/memory.properties": "connector.name=memory\n",
            "etc/access-control.properties": (
                "access-control.name=file\nsecurity.config-file=etc/rules.json\n"
            ),
            "etc/rules.json": json.dumps(RULES),
        }
        write(folder, files)
        # Loading every plugin would take most of a minute.
        Path(folder, "plugin").mkdir()
        Path(folder, "plugin", "memory").symlink_to(installed / "plugin" / "memory")
        command = [
            *(HOME / "bin" / "java", "-Xmx1G", "-XX:TieredStopAtLevel=1", "-XX:+UseG1GC"),
            *("-Djdk.attach.allowAttachSelf=true", "-Dfile.encoding=UTF-8"),
            *("-Dconfig=etc/config.properties", "-cp", installed / "lib" / "*"),
            "io.trino.server.TrinoServer",
        ]
        session = Connection("127.0.0.1", port, "owner", catalog="memory", timezone="UTC")
        with serving(command, folder, "SERVER STARTED"), closing(session):

            def execute(sql):
                return session.cursor().execute(sql).fetchall()

            execute("CREATE SCHEMA checked")
            url = f"trino://lintage@127.0.0.1:{port}/memory"
            yield Server(url, "memory", "checked", "trino", execute)
