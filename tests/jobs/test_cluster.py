"""A job on a real Ray head, and the cluster file."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest
import yaml

import ditrain
from jobs.runtime.session import private_environment
from tests.support import ROOT, free_port, status_of

RAY = str(Path(sys.executable).with_name("ray"))


@pytest.fixture(scope="module")
def head():
    """A head on loopback, with two logical GPUs. Gives its address and a client's environment."""
    with tempfile.TemporaryDirectory(prefix="ray") as home:  # short, as socket paths must be
        environment = os.environ | private_environment(Path(home)) | {"RAY_GRACEFUL_SHUTDOWN_DRAIN_TIMEOUT_S": "0"}
        environment["PATH"] = f"{Path(RAY).parent}{os.pathsep}{environment['PATH']}"
        names = ("port", "dashboard-port", "dashboard-agent-listen-port", "ray-client-server-port")
        ports = {name: free_port() for name in names}
        options = [f"--{name}={port}" for name, port in ports.items()]
        options += [
            "--num-cpus=2",
            "--num-gpus=2",
            f"--temp-dir={home}/ray",
            "--min-worker-port=0",
            "--max-worker-port=0",
        ]
        process = psutil.Popen(
            [RAY, "start", "--head", "--block", *options], env=environment, stdout=subprocess.DEVNULL
        )
        address = f"http://127.0.0.1:{ports['dashboard-port']}"
        try:
            deadline = time.monotonic() + 90
            while not (status_of(address) and status_of(f"http://127.0.0.1:{ports['dashboard-agent-listen-port']}")):
                assert process.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.5)
            yield address, environment
        finally:
            family = [process, *process.children(recursive=True)]
            process.terminate()
            for survivor in psutil.wait_procs(family, timeout=10)[1]:
                survivor.kill()


@pytest.fixture
def submit(head, tmp_path):
    address, environment = head
    for package in ("ditrain", "actors", "jobs"):
        shutil.copytree(ROOT / package, tmp_path / "code" / package)

    def submit(*arguments):
        job = ["--address", address, "--working-dir", ".", "--", "python", "-m", "jobs", *map(str, arguments)]
        options = {"cwd": tmp_path / "code", "env": environment, "capture_output": True, "text": True, "timeout": 400}
        return subprocess.run([RAY, "job", "submit", *job], **options)

    return submit


def test_the_head_wants_its_token(head):
    assert status_of(f"{head[0]}/api/jobs/") == 401


@pytest.mark.cluster
def test_a_submitted_recipe(submit, tmp_path):
    """Label-free, on two data-parallel workers, with features computed for each batch."""
    settings = ["gold=null", "define=null", "denoise=null", "linker.encoder=null", "tune.trials=2", "distill=null"]
    settings += ["train.embeddings=characters", "train.workers=2", "train.min_batches=400", "resources.cache_gb=0"]
    result = submit("run", "demo", *settings, "--out", tmp_path / "run")
    assert result.returncode == 0, result.stdout
    assert json.loads((tmp_path / "run/scores.json").read_text())["sample"]["model"]["linked"]["f1"] > 60
    [progress] = tmp_path.glob("run/stages/train-????????????????/progress.json")
    assert json.loads(progress.read_text())["steps"] == 200
    document = ditrain.Document("1", "Aspirin, zorbafen")
    document.mentions = [document.mention(0, 7), document.mention(9, 17)]
    assert [m.concept_id for m in ditrain.load(tmp_path / "run/model").link(document).mentions] == ["DEMO:001", None]


def test_a_large_file_is_shared_among_workers_whatever_befalls_another(submit, write, tmp_path):
    texts = {str(number): f"Rats got clozapine. {'x' * 100_000}" for number in range(50)}
    lines = [json.dumps({"id": id, "text": text}) for id, text in texts.items()]
    files = write("good.jsonl", "\n".join(lines)), write("bad.txt", b"\xff")
    result = submit("annotate", *files, "--out", tmp_path / "out")
    assert result.returncode == 1
    assert "bad.txt is not UTF-8" in result.stdout
    assert len(list(tmp_path.glob("out/_pieces/*/done/*.parquet"))) == 3
    found = [(document.id, document.mentions[0].text) for document in ditrain.read(tmp_path / "out")]
    assert found == [(id, "clozapine") for id in texts]


def test_a_job_will_not_write_where_ray_deletes(submit):
    result = submit("run", "demo")
    assert result.returncode == 1
    assert "which Ray deletes" in result.stdout


def test_the_cluster_file_is_valid_and_closed():
    from ray.autoscaler._private.util import prepare_config, validate_config

    config = prepare_config(yaml.safe_load((ROOT / "cluster.yaml").read_text()))
    validate_config(config)
    assert config["auth_mode"] == "token"
    assert "0.0.0.0" not in json.dumps(config)
    assert {kind["min_workers"] for kind in config["available_node_types"].values()} == {0}
