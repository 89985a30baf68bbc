"""Against a local server that misbehaves as the real ones do."""

import datetime
import gzip
import hashlib
import json
import random
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from ditrain import InputError
from ditrain.fetching.client import Client
from ditrain.fetching.sources import fetch
from ditrain.settings.inputs import VocabularySettings
from ditrain.vocabulary.reading import read_vocabulary
from jobs.recipe import load_recipe
from tests.support import assert_refused, ditrain

PAGE = b"<!DOCTYPE html><html>Are you human?</html>"
FIRST = "/pubmed/baseline/pubmed27n0001.xml.gz"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        self.server.asked.append((url.path, self.headers))
        body, faults = self.server.files.get(url.path, PAGE), self.server.faults.get(url.path)
        fault = faults.pop(0) if faults else None
        body = PAGE if fault == "page" else body(dict(parse_qsl(url.query))) if callable(body) else body
        tag, start = hashlib.md5(body).hexdigest(), 0
        if self.headers["If-Range"] == tag:
            start = int(self.headers["Range"][6:-1])
        self.send_response(fault if isinstance(fault, int) else 206 if start else 200)
        for name, value in {"Content-Length": len(body) - start, "ETag": tag, "Retry-After": 0}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write({"cut": body[start : start + 100], "flip": body[:-1] + b"!"}.get(fault, body[start:]))

    def log_message(self, *_):
        pass


def publish(server, path, seed):
    server.files[path] = gzip.compress(random.Random(seed).randbytes(1000))
    server.files[f"{path}.md5"] = f"MD5(x)= {hashlib.md5(server.files[path]).hexdigest()}\n".encode()


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("ditrain.fetching.client.FIRST_WAIT", 0)
    monkeypatch.setattr("ditrain.fetching.wikipedia.PAUSES", {True: 0})
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.faults, server.asked, server.url = {}, {}, [], f"http://127.0.0.1:{server.server_port}"
        for part, numbers in {"baseline": (2, 1), "updatefiles": (3,)}.items():
            names = [f"pubmed27n000{number}.xml.gz" for number in numbers]
            server.files[f"/pubmed/{part}/"] = "".join(f'<a href="{n}"><a href="{n}.md5">' for n in names).encode()
            for name in names:
                publish(server, f"/pubmed/{part}/{name}", name)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def get(server, tmp_path):
    return lambda source, first=None: fetch(
        source, Client(server.url, "me@example.org"), tmp_path, first, lambda *_: None
    )


def downloads(server):
    return [(path.rpartition("/")[2], headers["Range"]) for path, headers in server.asked if path.endswith(".gz")]


@pytest.mark.parametrize("faults", [["page", 503, 429], ["flip"], ["cut", "cut"]])
def test_trouble_ends_in_the_right_file(server, get, faults):
    server.faults = {FIRST: faults.copy(), f"{FIRST}.md5": ["page"], "/pubmed/baseline/": ["page"]}
    [file] = get("medline", 1).rglob("*.gz")
    assert file.read_bytes() == server.files[FIRST]
    assert downloads(server)[-1][1] == ("bytes=200-" if "cut" in faults else None)


def test_a_rerun_takes_only_what_failed_or_changed(server, get, tmp_path):
    server.faults = {FIRST: ["cut"] * 5}
    with pytest.raises(InputError, match="n0001"):
        get("medline")
    assert sorted(file.name[9:13] for file in tmp_path.rglob("pubmed*.gz")) == ["0002", "0003"]
    publish(server, FIRST, "changed while half of it was here")
    publish(server, "/pubmed/updatefiles/pubmed27n0003.xml.gz", "changed")
    server.asked.clear()
    assert (get("medline") / FIRST.removeprefix("/pubmed/")).read_bytes() == server.files[FIRST]
    assert sorted(name[9:13] for name, _ in downloads(server)) == ["0001", "0003"]


def test_two_baselines_are_not_mixed_and_the_older_stays_usable(get, write, tmp_path):
    write("medline/baseline/pubmed26n0001.xml.gz", "")
    with pytest.raises(InputError, match="another year"):
        get("medline")
    assert [path.name for path in (tmp_path / "medline").iterdir()] == ["baseline"]


def test_a_captcha_is_not_data(get, tmp_path):
    with pytest.raises(InputError, match=r"CAPTCHA.*browser.*ctd/CTD_chemicals"):
        get("ctd")
    assert not list(tmp_path.glob("ctd/CTD*"))


def test_mesh_of_the_year_that_is_out(server, get):
    year = datetime.date.today().year + 1
    for kind in ("desc", "supp"):
        publish(server, f"/projects/mesh/MESH_FILES/xmlmesh/{kind}{year}.gz", kind)
    assert sorted(file.name for file in get("mesh").glob("[!.]*")) == [f"desc{year}.gz", f"supp{year}.gz"]


def test_wikipedia_leads_join_a_vocabulary(server, get, write):
    def api(query):
        pages = [{"title": "Zinc", "extract": "A\nmetal."}, {"title": "Gone", "missing": True}]
        moves = [{"from": "Old name", "to": "Tin"}, {"from": "Part", "to": "Zinc", "tofragment": "Uses"}]
        if "excontinue" in query:
            return json.dumps({"query": {"pages": [{"title": "Tin", "extract": "Soft."}]}}).encode()
        return json.dumps({"continue": {"excontinue": 1}, "query": {"pages": pages, "redirects": moves}}).encode()

    titles = {"D1": "Zinc", "D2": "Old_name", "D3": "Gone", "D4": "Part"}
    server.files["/afshinrahimi/wikiumls/master/data/meshdesc_wiki.json"] = json.dumps(titles).encode()
    server.files["/w/api.php"], server.faults["/w/api.php"] = api, [429, "page"]
    names = write("names.csv", "id,name,xrefs\n" + "".join(f"C{n},x,MESH:D{n}\n" for n in range(1, 5)))
    vocabulary = read_vocabulary(VocabularySettings(files=names, definitions=str(get("wikipedia"))))
    assert vocabulary.definitions("wikipedia") == {0: "A metal.", 1: "Soft."}
    assert "me@example.org" in server.asked[-1][1]["User-Agent"]


def test_recipes_find_what_was_fetched_or_name_the_command(server, tmp_path, monkeypatch):
    monkeypatch.setenv("DITRAIN_DATA", str(tmp_path))
    with pytest.raises(InputError, match="ditrain fetch medline"):
        load_recipe("medline", ["vocabulary=v"])
    assert_refused(ditrain("fetch", "pubmed"), "medline, mesh")
    assert ditrain("fetch", "medline", "--mirror", server.url).returncode == 0
    recipe = load_recipe("medline", ["vocabulary=v"])
    assert (recipe.corpus, recipe.annotate) == ([f"{tmp_path}/medline/baseline"], [f"{tmp_path}/medline"])
    assert load_recipe("medline", ["vocabulary=v", "corpus=/mine"]).to_annotate == ["/mine"]
    assert load_recipe("chemicals", ["vocabulary=v", "gold.train=g", "train.start_from=m"]).corpus == []
