"""Several nodes with logical GPUs, a real S3 server, and what goes wrong on a cluster. All on loopback."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest
import yaml

from ditrain import read
from jobs.runtime.session import private_environment
from tests.support import ROOT, SAMPLE, assert_refused, citation, command, ditrain, free_port, medline, status_of

pytestmark = pytest.mark.cluster
NAMES = SAMPLE / "vocabulary.jsonl"
LIGHT = ["train.embeddings=characters", "tune.trials=2", "distill=null", "linker.encoder=null"]


@contextmanager
def running(arguments, **options):
    process = psutil.Popen(list(map(str, arguments)), text=True, **options)
    try:
        yield process
    finally:
        with suppress(psutil.NoSuchProcess):
            for member in [*process.children(recursive=True), process]:
                with suppress(psutil.NoSuchProcess):
                    member.kill()


@pytest.fixture
def private():
    with tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as home:
        yield os.environ | private_environment(Path(home)) | {"RAY_TMPDIR": home, "PYTHONPATH": str(ROOT)}


def command_lines(parent):
    for child in parent.children(recursive=True):
        with suppress(psutil.Error):
            yield " ".join(child.cmdline())


def wait_for(condition, process, seconds=600):
    deadline = time.monotonic() + seconds
    while not condition():
        assert process.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def bucket(tmp_path):
    if not shutil.which("weed"):
        pytest.skip("needs SeaweedFS")
    ports = {part: [free_port(), free_port()] for part in ("master", "volume", "filer", "s3")}
    options = [
        f"-{part}.port{kind}={port}"
        for part, two in ports.items()
        for kind, port in zip(("", ".grpc"), two, strict=True)
    ]
    keys = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_EC2_METADATA_DISABLED": "true"}
    keys |= {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{ports['s3'][0]}", "AWS_DEFAULT_REGION": "us-east-1"}
    keys["AWS_ENDPOINT_URL_S3"] = keys["AWS_ENDPOINT_URL"]
    server = [
        "weed",
        "server",
        "-s3",
        "-ip=127.0.0.1",
        "-ip.bind=127.0.0.1",
        "-master.telemetry=false",
        f"-dir={tmp_path}",
    ]
    server += ["-s3.port.iceberg=0", "-master.volumeSizeLimitMB=64", "-volume.max=100"]
    with running([*server, *options], env=os.environ | keys, cwd=tmp_path, stderr=subprocess.DEVNULL) as process:
        wait_for(lambda: status_of(keys["AWS_ENDPOINT_URL"]), process, 90)
        upload = f"s3.create_dir('test/in'); fs.copy_files('{SAMPLE}', 'test/in', destination_filesystem=s3)"
        wait_for(lambda: in_bucket(keys, upload), process, 90)  # it answers before it takes data
        yield keys


def in_bucket(keys, code):
    prelude = "from pyarrow import fs; s3 = fs.FileSystem.from_uri('s3://test?allow_bucket_creation=true')[0]"
    return not subprocess.run([sys.executable, "-c", f"{prelude}\n{code}"], env=os.environ | keys).returncode


def outputs(folder):
    files = [*folder.glob("model/**/*.safetensors"), *folder.glob("stages/define-*/*.parquet"), folder / "scores.json"]
    return {str(file.relative_to(folder)): file.read_bytes() for file in files}, list(read(folder / "annotations"))


def test_lost_nodes_on_a_disk_end_as_an_undisturbed_run_in_a_bucket(recipe, private, bucket, tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": private | bucket}
    with running([sys.executable, Path(__file__).with_name("nodes.py"), free_port()], **pipes) as nodes:
        options = {"env": private | bucket | {"RAY_ADDRESS": nodes.stdout.readline().strip()}, "cwd": ROOT}
        assert options["env"]["RAY_ADDRESS"]
        inputs = ["corpus=s3://test/in/corpus.jsonl", "vocabulary=s3://test/in/vocabulary.jsonl"]
        remote = command("run", recipe, *LIGHT, *inputs, "--out", "s3://test/run")
        with running(remote, stderr=subprocess.PIPE, **options) as first:
            assert first.stderr.readline()
            assert_refused(subprocess.run(remote, capture_output=True, text=True, **options), "Another ditrain")
            assert first.wait(900) == 0, first.stderr.read()
        assert in_bucket(bucket, f"fs.copy_files('test/run', '{tmp_path}/calm', source_filesystem=s3)")

        def in_pool():
            return any(line.startswith("ray::MapWorker") for line in command_lines(nodes))

        run = tmp_path / "disturbed"
        signs = {
            "match": "stages/matcher-*/_manifest.json",
            "denoise": "stages/denoise-*/fold-*/progress.json",
            "define": "stages/fine-tune-*/_manifest.json",
            "annotate": "model/model.json",
        }
        with running(command("run", recipe, *LIGHT, "--out", run), **options) as process:
            for stage, sign in signs.items():
                wait_for(lambda sign=sign: any(run.glob(sign)), process)
                wait_for(lambda stage=stage: stage == "denoise" or in_pool(), process)
                print(file=nodes.stdin, flush=True)
                assert nodes.stdout.readline() == "replaced\n"
            assert process.wait(600) == 0
    assert outputs(run) == outputs(tmp_path / "calm")


def test_a_path_that_only_the_driver_sees_is_refused_at_the_start(private, tmp_path):
    if subprocess.run(["unshare", "-rm", "true"]).returncode:
        pytest.skip("needs a mount of its own")
    (tmp_path / "disk").mkdir()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": private}
    with running([sys.executable, Path(__file__).with_name("nodes.py"), free_port()], **pipes) as nodes:
        options = {"env": private | {"RAY_ADDRESS": nodes.stdout.readline().strip()}, "cwd": tmp_path, "text": True}
        assert options["env"]["RAY_ADDRESS"]
        annotate = " ".join(command("annotate", "disk/a.txt", "--out", "out"))
        script = f"mount -t tmpfs none disk; echo zinc >disk/a.txt; {annotate}"
        result = subprocess.run(["unshare", "-rm", "sh", "-c", script], capture_output=True, **options)
    assert_refused(result, "cannot see", "disk/a.txt", "shared mount")


def test_gpu_nodes_come_from_zero_for_gpu_stages_alone_and_folds_overlap(recipe, private, tmp_path):
    fake, port = "ray.autoscaler._private.fake_multi_node.node_provider", free_port()
    kinds = {"ray.head.default": ({"CPU": 0}, 0), "cpu": ({"CPU": 1}, 1), "gpu": ({"CPU": 2, "GPU": 1}, 1)}
    switches = ("use_node_id_as_ip", "disable_node_updaters", "disable_launch_config_check", "launch_multiple")
    steps = ("initialization", "setup", "head_setup", "worker_setup", "head_start_ray", "worker_start_ray")
    config = {
        "cluster_name": "test",
        "max_workers": 2,
        "idle_timeout_minutes": 5,
        "head_node_type": "ray.head.default",
        "provider": {"type": "external", "module": f"{fake}.FakeMultiNodeProvider", "gcs_address": f"127.0.0.1:{port}"}
        | dict.fromkeys(switches, True),
        "available_node_types": {
            name: {
                "resources": {**has, "object_store_memory": 100 << 20},
                "node_config": {},
                "min_workers": 0,
                "max_workers": most,
            }
            for name, (has, most) in kinds.items()
        },
        **{key: {} for key in ("auth", "docker", "file_mounts")},
        **{f"{step}_commands": [] for step in steps},
        "cluster_synced_files": [],
    }
    (file := Path(private["HOME"], "ray_bootstrap_config.yaml")).write_text(yaml.safe_dump(config))
    head_id = "f" * 51 + "00000"
    scaling = {"RAY_FAKE_CLUSTER": "1", "RAY_enable_autoscaler_v2": "1", "AUTOSCALER_UPDATE_INTERVAL_S": "1"}
    scaling |= {"RAY_CLOUD_INSTANCE_ID": head_id, "RAY_OVERRIDE_NODE_ID_FOR_TESTING": head_id}
    start = [Path(sys.executable).with_name("ray"), "start", "--head", "--block", "--num-cpus=0", f"--port={port}"]
    start += [f"--dashboard-port={(dashboard := free_port())}", f"--autoscaling-config={file}"]
    with running(start, env=private | scaling, stdout=subprocess.DEVNULL) as head:

        def gpu_nodes():
            return sum("raylet/raylet " in line and "GPU," in line for line in command_lines(head))

        wait_for(lambda: status_of(f"http://127.0.0.1:{dashboard}"), head, 90)
        options = {"env": private | {"RAY_ADDRESS": f"127.0.0.1:{port}"}, "cwd": ROOT}
        match = command("match", SAMPLE / "corpus.jsonl", "--dictionary", NAMES, "--out", tmp_path / "matched")
        assert subprocess.run(match, timeout=300, **options).returncode == 0
        assert gpu_nodes() == 0
        settings = [*LIGHT, "resources.gpus_per_worker=0.5", "train.min_batches=900", "pretrain.characters=20000"]
        with running(command("denoise", recipe, *settings, "--out", tmp_path / "run"), **options) as process:
            folds = "run/stages/denoise-*/fold-*"
            wait_for(lambda: len(list(tmp_path.glob(f"{folds}/progress.json"))) == 2, process)
            assert not any(tmp_path.glob(f"{folds}/result.json"))
            assert process.wait(600) == 0
        assert gpu_nodes() == 1


def test_a_full_disk_is_one_message_and_loses_nothing(tmp_path):
    if subprocess.run(["unshare", "-rm", "true"]).returncode:
        pytest.skip("needs a mount of its own")
    (tmp_path / "disk").mkdir()
    settings = ["train.embeddings=characters", "pretrain.characters=20000", "gold=null", "define=null", "linker=null"]
    run = " ".join(command("run", "demo", *settings, "denoise=null", "distill=null", "--out", "$1"))
    steps = "".join(
        f"mount -o remount,size={size} disk; run disk/run 2>{size}; echo $?; " for size in ("250k", "1500k", "99m")
    )
    script = f"run() {{ {run}; }}; mount -t tmpfs none disk; {steps} cp -r disk/run full; run calm"
    result = subprocess.run(["unshare", "-rm", "sh", "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert result.stdout.split() == ["1", "1", "0"]
    for log in ((tmp_path / size).read_text() for size in ("250k", "1500k")):
        assert "No space left on device" in log
        assert "Traceback" not in log
    assert outputs(tmp_path / "full") == outputs(tmp_path / "calm")


def test_ctrl_c_stops_cleanly(recipe, tmp_path):
    options = {
        "stderr": subprocess.PIPE,
        "start_new_session": True,
        "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        "cwd": ROOT,
    }
    with running(command("pretrain", recipe, "--out", tmp_path), **options) as process:
        wait_for(lambda: any(tmp_path.glob("stages/pretrain-*/*/progress.json")), process)
        children = process.children(recursive=True)
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(60) == 130
        assert process.stderr.read().endswith("run the same command to go on.\n")
        assert all(child.status() == psutil.STATUS_ZOMBIE for child in psutil.wait_procs(children, timeout=10)[1])


def test_one_corrupt_file_among_a_thousand(write, tmp_path):
    for number in range(1, 1001):
        write(f"in/{number:04}.xml", medline(citation(number, "Zinc"))[: 150 if number == 500 else None])
    match, out = ["match", tmp_path / "in", "--dictionary", NAMES, "--out", tmp_path / "out"], tmp_path / "out"
    assert_refused(ditrain(*match), "0500.xml", "other files are done")
    done = {file: file.stat().st_mtime_ns for file in out.glob("*.parquet")}
    assert (len(done), (out / "_manifest.json").exists()) == (999, False)
    write("in/0500.xml", medline(citation(500, "Zinc")))
    assert ditrain(*match).returncode == 0
    assert done == {file: file.stat().st_mtime_ns for file in done}
    assert json.loads((out / "_manifest.json").read_text())["summary"]["documents"] == 1000
