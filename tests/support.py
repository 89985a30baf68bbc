"""Small inputs, made on the spot."""

import os
import socket
import subprocess
import sys
import urllib.error
import urllib.request
from pathlib import Path

ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "jobs" / "recipes" / "sample"
AWKWARD = [
    *("aspirin", "zinc", "β-carotene", "NO", "Ca2+", "e\u0301", "12", "The", ". ", "  ", "\r\n", "\n\n"),
    *"()[]-–.,;İßﬁé😀𝛼漢    \u2009\u200b\u00ad\u2028\t\0",
]


def awkward_text(random, pieces=60):
    return "".join(random.choices(AWKWARD, k=random.randrange(pieces)))


def citation(pmid, title, abstract="", version=1):
    body = f"<Abstract><AbstractText>{abstract}</AbstractText></Abstract>" if abstract else ""
    return (
        f'<PubmedArticle><MedlineCitation><PMID Version="{version}">{pmid}</PMID>'
        f"<Article><ArticleTitle>{title}</ArticleTitle>{body}</Article></MedlineCitation></PubmedArticle>\n"
    )


def medline(*records, deleted=()):
    deletions = "".join(f"<PMID>{pmid}</PMID>" for pmid in deleted)
    return (
        '<?xml version="1.0"?>\n<!DOCTYPE PubmedArticleSet SYSTEM "pubmed.dtd">\n<PubmedArticleSet>\n'
        f"{''.join(records)}<DeleteCitation>{deletions}</DeleteCitation></PubmedArticleSet>\n"
    )


def command(*arguments):
    return [sys.executable, "-m", "jobs", *map(str, arguments)]


def ditrain(*arguments, **options):
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.run(command(*arguments), capture_output=True, text=True, env=environment, timeout=600, **options)


def assert_refused(result, *words):
    assert result.returncode == 1, result.stderr
    assert "Traceback" not in result.stderr
    message = result.stderr[result.stderr.index("error: ") :]
    assert all(word in message for word in words), message


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def status_of(url):
    try:
        return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=5).status
    except urllib.error.HTTPError as error:
        return error.code
    except OSError:
        return None
