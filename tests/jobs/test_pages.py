"""The server, and both pages in headless Chromium."""

import re
import shutil
import signal
import subprocess

import httpx
import pytest
from playwright.sync_api import sync_playwright

from tests.support import ROOT, command

MARKUP = "Rats were given aspirin. </textarea><script>document.title = 'run'</script> <img src=x> & more"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="module")
def server(finished):
    arguments = command("serve", "--model", finished.folder / "model", "--port", 0)
    with subprocess.Popen(arguments, cwd=ROOT, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+", process.stderr.readline())[0]
            with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
                yield client
        finally:
            process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()


@pytest.fixture(scope="module")
def page():
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET).new_page()


def test_the_endpoint(server):
    [mention] = server.post("/annotate", json={"text": "😀 Rats were given aspirin.", "candidates": 2}).json()[
        "mentions"
    ]
    assert (mention["start"], mention["concept_id"], len(mention["candidates"])) == (18, "DEMO:001", 2)
    assert server.post("/annotate", json={"text": ""}).json()["mentions"] == []
    assert list(server.get("/openapi.json").json()["paths"]) == ["/annotate"]


def test_requests_are_bounded(server):
    assert server.post("/annotate", json={"text": "x" * 200_001}).status_code == 422
    assert server.post("/annotate", content=iter([b"{}"])).status_code == 411
    assert server.post("/annotate", content=b" " * 5_000_000).status_code == 413
    assert server.get("/", headers={"Host": "elsewhere.invalid"}).status_code == 400


def test_pasted_markup_stays_text(server, page, tmp_path):
    page.goto(str(server.base_url))
    page.fill("textarea", MARKUP)
    page.click("button")
    assert page.inner_text("mark >> nth=0") == "aspirin DEMO:001"
    assert (page.title(), page.input_value("textarea"), page.locator("img, script").count()) == ("ditrain", MARKUP, 0)
    assert all(page.locator("tr >> nth=1").locator("td").all_inner_texts())
    page.screenshot(path=tmp_path / "serve.png")


def test_the_report_stands_alone(finished, page, tmp_path):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(address := (finished.folder / "report.html").as_uri())
    headings = " | ".join(page.locator("h2").all_inner_texts())
    for words in (
        "Stages",
        "Scores on sample",
        "Examples",
        "matched most",
        "denoising",
        "curves",
        "search",
        "Generated",
    ):
        assert words in headings
    assert page.locator("polyline").count() >= 6
    assert page.locator("mark").count() > 5
    assert asked == [address]
    page.screenshot(path=tmp_path / "report.png", full_page=True)
