"""Joins the cluster that a job runs on, or starts a private Ray that talks to nothing but loopback."""

import atexit
import logging
import os
import secrets
import shutil
import site
import tempfile
from pathlib import Path

from ditrain import storage
from jobs.runtime.progress import bar

_EVERYWHERE = {
    "RAY_AIR_NEW_OUTPUT": "0",
    "RAY_SCHEDULER_EVENTS": "0",
    "RAY_DISABLE_EXPORT_METRICS": "1",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "RAY_TRAIN_HEALTH_CHECK_INTERVAL_S": "0.5",
    "RAY_TRAIN_METRICS_ENABLED": "0",
    "RAY_TRAIN_ENABLE_PREEMPTION_WATCHER": "0",
    "RAY_ENABLE_AUTO_CONNECT": "0",  # or a thread that outlives the session starts a Ray of its own, with no switches
    # Each pool asks for all that it needs at once. Ray Data would add nodes for actors that it may not start.
    "RAY_DATA_DEFAULT_CLUSTER_SCALING_UP_CPU_UTIL_THRESHOLD": "1000",
    "RAY_DATA_DEFAULT_CLUSTER_SCALING_UP_GPU_UTIL_THRESHOLD": "1000",
    "RAY_CHDIR_TO_TRIAL_DIR": "0",
    "TOKENIZERS_PARALLELISM": "false",
    # glibc hands each large tensor back to the kernel, and faulting it in again slows CPU training by a third.
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_MMAP_THRESHOLD_": str(1 << 30),
    "MALLOC_TRIM_THRESHOLD_": str(1 << 30),
}
_OFFLINE = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "disabled",  # or Ray reports that reporting is off
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # listen on loopback; do not look up the machine's address
    "RAY_PROMETHEUS_HOST": "DISABLED",
    "RAY_GRAFANA_HOST": "DISABLED",
    "RAY_AUTH_MODE": "token",
    "HF_HUB_DISABLE_TELEMETRY": "1",
}


def on_cluster() -> bool:
    """`ray job submit` sets this variable, and so can a user."""
    return os.environ.get("RAY_ADDRESS", "local") not in ("", "local")


def private_environment(home: Path) -> dict[str, str]:
    """The variables under which a Ray head stays on this machine, with a token of its own.

    A head asks three clouds' metadata services where it runs, unless its home holds a cluster
    file. So it gets a new home, and what workers need from the real one is named outright.
    """
    (home / "ray_bootstrap_config.yaml").write_text("{}\n")
    token = home / "auth_token"
    token.touch(0o600)
    token.write_text(secrets.token_hex(32))
    real = Path.home()
    kept = {
        "XDG_CACHE_HOME": real / ".cache",
        "DITRAIN_CACHE": storage.cache_folder(),
        "FLAIR_CACHE_ROOT": real / ".flair",
        "PYTHONUSERBASE": site.getuserbase(),
        "AWS_CONFIG_FILE": real / ".aws/config",
        "AWS_SHARED_CREDENTIALS_FILE": real / ".aws/credentials",
    }
    return {
        **{name: os.environ.get(name, str(path)) for name, path in kept.items()},
        **_OFFLINE,
        "HOME": str(home),
        "RAY_AUTH_TOKEN_PATH": str(token),
    }


_started = False


def start() -> None:
    """Call this before importing Ray, which reads its switches on import."""
    global _started
    if _started:
        return
    with bar("starting Ray"):
        os.environ.update(_EVERYWHERE | dict(os.environ))
        if on_cluster():
            _connect(runtime_env={"env_vars": {name: os.environ[name] for name in _EVERYWHERE}})
        else:
            _start_private()
    _started = True


def _start_private() -> None:
    home, real_home = Path(tempfile.mkdtemp(prefix="ditrain-")), str(Path.home())
    atexit.register(shutil.rmtree, home, ignore_errors=True)
    os.environ.update(private_environment(home))
    try:
        # Ray Train needs the dashboard's state API. Data passes through files, not the object store.
        _connect(address="local", include_dashboard=True, object_store_memory=256 << 20)
    finally:
        os.environ["HOME"] = real_home


def _connect(**options: object) -> None:
    import ray

    # Ray's C++ layer logs a false alarm for each actor pool, and announces on start that it will not.
    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")
    stderr = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        ray.init(logging_level=logging.ERROR, log_to_driver=False, **options)
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)
