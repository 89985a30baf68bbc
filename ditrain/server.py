"""A model behind HTTP: a JSON endpoint, and a page to paste text into."""

import threading
from collections.abc import Awaitable, Callable
from typing import Annotated

from fastapi import FastAPI, Form, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.responses import HTMLResponse, JSONResponse
from pydantic import BaseModel, Field

from ditrain import __version__
from ditrain.documents import Document
from ditrain.linking.candidates import Candidate
from ditrain.linking.identifiers import split_ids
from ditrain.model import Model
from ditrain.report.pages import template

MAX_TEXT, MAX_BODY = 200_000, 4 << 20
_RUNNERS_UP = 3


class Asked(BaseModel):
    text: str = Field(max_length=MAX_TEXT, examples=["Aspirin works."])
    id: str = Field("0", max_length=1000)
    candidates: int = Field(0, ge=0, le=32, description="How many of each mention's likeliest concepts to list.")


class Concept(BaseModel):
    concept_id: str
    name: str
    score: float
    components: dict[str, float]
    definitions: dict[str, str]


class Found(BaseModel):
    start: int = Field(description="In code points.")
    end: int
    text: str
    type: str
    concept_id: str | None
    score: float | None
    link_score: float | None
    candidates: list[Concept]


class Answer(BaseModel):
    id: str
    text: str
    mentions: list[Found]


def application(model: Model, hosts: list[str]) -> FastAPI:
    """It answers only under these host names, so that no web page can reach it by a name of its own."""
    # FastAPI's documentation pages load their scripts from another site.
    app, turn = FastAPI(title="ditrain", version=__version__, docs_url=None, redoc_url=None), threading.Lock()
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=hosts)
    app.middleware("http")(_bounded)
    app.exception_handler(RequestValidationError)(_refusal)

    def analysed(text: str, count: int) -> tuple[Document, list[list[Candidate]]]:
        with turn:
            document = model.annotate(text)
            asked = count and model.links
            return document, model.candidates(document, count) if asked else [[] for _ in document.mentions]

    @app.post("/annotate")
    def annotate(asked: Asked) -> Answer:
        """Finds and links the mentions in one text."""
        document, candidates = analysed(asked.text, asked.candidates)
        mentions = [
            Found(**mention._asdict(), candidates=[Concept(**one._asdict()) for one in each])
            for mention, each in zip(document.mentions, candidates, strict=True)
        ]
        return Answer(id=asked.id, text=asked.text, mentions=mentions)

    @app.get("/", include_in_schema=False)
    def form() -> HTMLResponse:
        return HTMLResponse(template("serve").render(limit=MAX_TEXT))

    @app.post("/", include_in_schema=False)
    def page(text: Annotated[str, Form(max_length=2 * MAX_TEXT)] = "") -> HTMLResponse:  # a line's end comes as two
        document, candidates = analysed(text, 1 + _RUNNERS_UP)
        rows = {}
        for mention, each in zip(document.mentions, candidates, strict=True):
            chosen = [one for one in each if one.concept_id in split_ids(mention.concept_id)]
            rows[mention.text, mention.concept_id] = mention, chosen, [o for o in each if o not in chosen][:_RUNNERS_UP]
        content = {"document": document, "mentions": rows.values(), "links": model.links, "limit": MAX_TEXT}
        return HTMLResponse(template("serve").render(content))

    return app


async def _bounded(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
    if "transfer-encoding" in request.headers:
        return JSONResponse({"detail": "Send the body whole, with a Content-Length."}, 411)
    if int(request.headers.get("content-length", 0)) > MAX_BODY:
        return JSONResponse({"detail": f"The body is over the limit of {MAX_BODY >> 20} MB. Split the text."}, 413)
    return await answer(request)


def _refusal(_: Request, error: RequestValidationError) -> JSONResponse:
    """Without the input, which may be large or not be Unicode."""
    return JSONResponse({"detail": [{key: one[key] for key in ("loc", "msg", "type")} for one in error.errors()]}, 422)
