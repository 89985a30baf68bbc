"""Each command, the Python API and the server, on one abstract and on a large file: seconds from start to exit.

python benchmarks/interfaces.py MODEL VOCABULARY pubmed_abstracts.jsonl.xz
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import urllib.request
from functools import partial
from itertools import islice
from pathlib import Path

from measuring import seconds

import ditrain
from ditrain.formats.writing import write_file

COMMANDS = {
    "match": "match {input} --dictionary {vocabulary} --out {size}-matched",
    "annotate, built in": "annotate {input} --out {size}-tagged",
    "annotate": "annotate {input} --model {model} --out {size}-annotated",
    "link": "link {size}-tagged --model {model} --out {size}-linked",
    "evaluate": "evaluate {size}-annotated {size}-tagged",
    "new-names": "new-names {size}-annotated --model {model} --out {size}-new.tsv",
}
PYTHON = "import ditrain; ditrain.table(ditrain.load({model!r}).annotate(ditrain.read({input!r})))"
REQUESTS = 500


def timed(*arguments: str) -> float:
    return seconds(partial(subprocess.run, [sys.executable, *arguments], check=True, capture_output=True))


def request_seconds(model: str, texts: list[str]) -> float:
    command = [sys.executable, "-m", "jobs", "serve", "--model", model, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        address = re.search(r"http://[\d.]+:\d+", server.stderr.readline())[0]
        bodies, headers = (json.dumps({"text": text}).encode() for text in texts), {"Content-Type": "application/json"}
        requests = [urllib.request.Request(f"{address}/annotate", body, headers) for body in bodies]
        took = seconds(lambda: [urllib.request.urlopen(request).read() for request in requests])
        server.terminate()
    return took / len(texts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("model", "vocabulary", "large"):
        parser.add_argument(name, type=lambda path: str(Path(path).resolve()))
    given = parser.parse_args()
    documents = list(islice(ditrain.read(given.large), REQUESTS))
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["DITRAIN_CACHE"] = f"{scratch}/cache"
        small = next(document for document in ditrain.load().annotate(documents) if len(document.mentions) > 5)
        write_file([small], "small.jsonl", "jsonl")
        print(f"--help: {timed('-m', 'jobs', '--help'):.2f} s")
        first = timed("-m", "jobs", "match", "small.jsonl", "--dictionary", given.vocabulary, "--out", "-")
        print(f"match, with a new vocabulary: {first:.1f} s")
        inputs = [vars(given) | {"size": "small", "input": "small.jsonl"}]
        inputs += [vars(given) | {"size": "large", "input": given.large}]
        for name, command in COMMANDS.items():
            small, large = (timed("-m", "jobs", *(word.format(**each) for word in command.split())) for each in inputs)
            print(f"{name}: {small:.1f} s, {large:.1f} s", flush=True)
        small, large = (timed("-c", PYTHON.format(**each)) for each in inputs)
        print(f"Python: {small:.1f} s, {large:.1f} s")
        print(f"serve: {1000 * request_seconds(given.model, [d.text for d in documents]):.1f} ms a request")


if __name__ == "__main__":
    main()
