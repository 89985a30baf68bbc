"""`demo`: the whole pipeline on the bundled sample, and a look at what it found."""

from itertools import islice

from rich.text import Text

import ditrain
from ditrain.documents import Document, Span
from jobs.pipeline import run_recipe
from jobs.runtime.progress import console

_SHOWN = 8


def run_demo(out: str | None) -> None:
    console.print("The sample is model-written and tiny. Its scores show that the stages work, not how well.\n")
    run = run_recipe("demo", [], out)
    console.print(
        "\nSentences that the model did not train on. A student needs far more text, so this is its teacher:\n"
    )
    teacher = ditrain.load(f"{run.folder}/model", teacher=True)
    for document in teacher.annotate(islice(ditrain.read(f"{run.folder}/annotations"), _SHOWN)):
        console.print(_highlighted(document, document.sentences[0]))
    console.print(f"\nTry your own text:  ditrain annotate my.txt --model {run.folder}/model --teacher --out -")


def _highlighted(document: Document, sentence: Span) -> Text:
    line, (position, end) = Text("  "), sentence
    for mention in (mention for mention in document.mentions if position <= mention.start < end):
        line.append(document.text[position : mention.start])
        line.append(f"[{mention.text}]", "bold cyan").append(f"({mention.concept_id or 'NIL'})", "dim")
        position = mention.end
    return line.append(document.text[position:end])
