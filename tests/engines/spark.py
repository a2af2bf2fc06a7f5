"""A Spark Connect server in local mode, so that other processes can reach it too."""

import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pyspark

from tests.engines import Server
from tests.engines.process import serving
from tests.postgres import free_port
from tests.support import missing


def require_java():
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        missing("Java is not installed. Run `apt-get install default-jre-headless`.")


@contextmanager
def running():
    from pyspark.sql.connect.session import SparkSession

    require_java()
    home, port = Path(pyspark.__file__).parent, free_port()
    with tempfile.TemporaryDirectory() as folder:
        settings = {
            "spark.master": "local[2]",
            "spark.connect.grpc.binding.address": "127.0.0.1",
            "spark.connect.grpc.binding.port": port,
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.driver.memory": "1g",
            "spark.driver.extraJavaOptions": f"-XX:TieredStopAtLevel=1 -Djava.io.tmpdir={folder}",
            "spark.ui.enabled": "false",
            "spark.sql.catalogImplementation": "in-memory",
            "spark.sql.session.timeZone": "UTC",
            "spark.sql.shuffle.partitions": 1,
            "spark.sql.variable.substitute": "false",
        }
        command = [
            home / "bin" / "spark-submit",
            *(word for key, it in settings.items() for word in ("--conf", f"{key}={it}")),
            *("--class", "org.apache.spark.sql.connect.service.SparkConnectServer"),
            "spark-internal",
        ]
        env = os.environ | {"SPARK_HOME": str(home), "SPARK_LOCAL_IP": "127.0.0.1"}
        with serving(command, folder, "Spark Connect server started", env):
            session = SparkSession(f"sc://127.0.0.1:{port}")
            try:
                session.sql("CREATE SCHEMA checked")
                url = f"spark://127.0.0.1:{port}"
                yield Server(url, "spark_catalog", "checked", "spark", session.sql)
            finally:
                session.stop()
