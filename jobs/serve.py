"""`serve`: a model behind HTTP."""

import socket

import ditrain
from jobs.runtime.progress import console

_LOOPBACK = ["127.0.0.1", "localhost"]


def serve(folder: str | None, host: str, port: int) -> None:
    try:
        import uvicorn

        from ditrain.server import application
    except ImportError:
        raise ditrain.InputError("serve needs FastAPI. Install it with: pip install 'ditrain[serve]'") from None
    model = ditrain.load(folder)
    model.annotate("A fault in the model shows now, and not at the first request.")
    try:
        listener = socket.create_server((host, port))
    except OSError as error:
        raise ditrain.InputError(f"Cannot listen on {host}:{port}: {error.strerror}. Give another --port.") from None
    console.print(f"Serving at http://{host}:{listener.getsockname()[1]}. Ctrl-C stops it.")
    if host not in _LOOPBACK:
        console.print("Anyone who can reach that address can use it: there is no password.")
    app = application(model, _LOOPBACK if host in _LOOPBACK else ["*"])
    uvicorn.Server(uvicorn.Config(app, log_level="warning", limit_concurrency=64)).run([listener])
