import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

from tests.support import ROOT, command


@dataclass
class Finished:
    folder: Path
    log: str
    addresses: set[str]
    """Every address at which one of the run's processes listened, or to which it connected."""


@pytest.fixture(scope="session")
def recipe(tiny_models, tmp_path_factory):
    """The demo, with small models in place of those from the hub."""
    path = tmp_path_factory.mktemp("recipe") / "tiny.yaml"
    path.write_text(
        f"""extends: demo
train: {{embeddings: [characters, {tiny_models}/bert]}}
define: {{model: {tiny_models}/bart, max_tokens: 16}}
linker: {{encoder: {tiny_models}/bert}}
tune: {{trials: 6}}
"""
    )
    return path


@pytest.fixture(scope="session")
def finished(recipe, tmp_path_factory):
    """One undisturbed run of every stage."""
    folder, log = tmp_path_factory.mktemp("run"), tmp_path_factory.mktemp("log") / "log"
    addresses = set()
    with log.open("w") as file:
        process = psutil.Popen(command("run", recipe, "--out", folder), cwd=ROOT, stdout=file, stderr=subprocess.STDOUT)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = {process.pid, *(child.pid for child in process.children(recursive=True))}
                sockets = [socket for socket in psutil.net_connections() if socket.pid in family]
                addresses |= {(s.raddr or s.laddr).ip for s in sockets if s.raddr or s.status == psutil.CONN_LISTEN}
            time.sleep(1)
    assert process.returncode == 0, log.read_text()
    return Finished(folder, log.read_text(), addresses)
