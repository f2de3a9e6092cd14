"""An S3-compatible store of the tests' own: SeaweedFS, on loopback and with no telemetry."""

import json
import os
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from perilune.file_settings import read_stores
from perilune.storage.bucket import Bucket
from tests.support.machine import eventually, free_port, leave_out

_KEY_ID, _SECRET = "test-key", "test-secret"


class ObjectStore:
    def __init__(self):
        if not shutil.which("weed"):
            leave_out("SeaweedFS is not installed (no weed).")
        self._folder = Path(tempfile.mkdtemp(prefix="perilune-store-"))
        keys = [{"accessKey": _KEY_ID, "secretKey": _SECRET}]
        identity = {"name": "tests", "credentials": keys, "actions": ["Admin"]}
        (self._folder / "keys.json").write_text(json.dumps({"identities": [identity]}))
        self._ports = ports = {
            f"{part}.port{kind}": free_port()
            for part in ("master", "volume", "filer", "s3")
            for kind in ("", ".grpc")
        }
        options = ports | {
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "master.telemetry": "false",
            "master.raftHashicorp": "true",  # It elects itself sooner.
            "master.electionTimeout": "500ms",
            "master.volumeSizeLimitMB": 64,
            "dir": ".",
            "filer.localSocket": "filer.sock",
            "s3": "true",
            "s3.config": "keys.json",
            "s3.localSocket": "s3.sock",
            "s3.port.iceberg": 0,
        }
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            ["weed", "-logdir=.", "server", *(f"-{name}={one}" for name, one in options.items())],
            cwd=self._folder,
            stdout=self._log,
            stderr=subprocess.STDOUT,
        )
        self.address = f"http://127.0.0.1:{ports['s3.port']}"
        self.environment = {
            "PERILUNE_STORE_URL": f"{self.address}/perilune",
            "PERILUNE_STORE_KEY_ID": _KEY_ID,
            "PERILUNE_STORE_SECRET": _SECRET,
        }
        self.bucket = Bucket(**read_stores(self.environment)["default"]["OPTIONS"]).bucket
        try:
            eventually(self._takes_files, every=0.2)
        except BaseException:
            self.close()
            raise

    def put(self, name, content):
        self.bucket.put_object(Key=name, Body=content)

    def names(self, prefix):
        return [one.key for one in self.bucket.objects.filter(Prefix=prefix)]

    def close(self):
        self._process.kill()
        self._process.wait()
        self._log.close()
        for port in self._ports.values():  # It has no option for where these go.
            for socket in Path("/tmp").glob(f"seaweedfs-*-{port}.sock"):
                socket.unlink()
        shutil.rmtree(self._folder)

    def _takes_files(self):
        assert self._process.poll() is None, os.pread(self._log.fileno(), 100_000, 0)[-2000:]
        with suppress(Exception):
            self.bucket.create()
        with suppress(Exception):
            self.put("ready", b"yes")
            return True
        return False
