"""fakesnow, an emulator of Snowflake, as a server that the real connector talks to."""

import os
import socket
import tempfile
from contextlib import contextmanager

from tests.engines import Server
from tests.engines.process import serving
from tests.support import program

# Otherwise the connector probes each cloud's metadata address when it signs in.
os.environ["SNOWFLAKE_DISABLE_PLATFORM_DETECTION"] = "true"


@contextmanager
def running():
    import snowflake.connector

    uvicorn = program("fakesnow", "uvicorn")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [uvicorn, "fakesnow.server:app", "--host=127.0.0.1", f"--port={port}"]
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(command, folder, "Uvicorn running"),
        snowflake.connector.connect(
            account="fakesnow",
            host="127.0.0.1",
            port=port,
            protocol="http",
            user="lintage",
            password="not-checked",
            database="LINTAGE",
            schema="CHECKED",
            network_timeout=20,
            platform_detection_timeout_seconds=0.0,
            session_parameters={"CLIENT_TELEMETRY_ENABLED": False},
        ) as session,
    ):
        url = (
            f"snowflake://lintage:not-checked@127.0.0.1:{port}/LINTAGE/CHECKED"
            "?account=fakesnow&protocol=http"
        )
        yield Server(url, "LINTAGE", "CHECKED", "snowflake", session.cursor().execute)
