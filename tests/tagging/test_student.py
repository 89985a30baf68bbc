import random

import numpy as np
import pytest
import torch

from ditrain import Document
from ditrain.formats.reading import read_files
from ditrain.settings.tagging import DistillSettings
from ditrain.tagging.distilling import train_student
from ditrain.tagging.examples import write_examples
from ditrain.tagging.labels import legal_moves
from ditrain.tagging.student import Student
from ditrain.tagging.tagger import Tagger
from ditrain.text.sentences import Sentences
from ditrain.training import Trainer
from tests.support import SAMPLE, awkward_text


@pytest.fixture
def untrained():
    torch.manual_seed(0)
    student = Student(["A", "B"], 8, 64).eval()
    torch.nn.init.normal_(student.table)
    return student


def test_it_learns_its_lessons(tmp_path):
    gold = list(read_files([str(SAMPLE / "test.pubtator")]))
    write_examples([gold], tmp_path)
    train_student(str(tmp_path), DistillSettings(width=32, buckets=4096, min_batches=80), Trainer(str(tmp_path)))
    tagged = Tagger(Student.load(tmp_path / "student"), None, whole_document=False)(gold)
    assert [[m[:4] for m in d.mentions] for d in tagged] == [[m[:4] for m in d.mentions] for d in gold]


def test_no_sentence_sees_another(untrained):
    texts = ["Zinc", "NaCl and 5-FU were given.", "β"]
    alone = torch.cat([untrained(Sentences.of([text])) for text in texts])
    assert torch.allclose(untrained(Sentences.of(texts)), alone, atol=1e-5)


def test_any_text_gets_legal_labels_and_true_offsets(untrained):
    luck = random.Random(0)
    documents = [Document(str(n), awkward_text(luck)) for n in range(100)]
    sentences = Sentences.split(documents)
    words, numbers = sentences.tokens.distinct()
    assert [words[number] for number in numbers] == sentences.tokens.words()
    assert len(set(words)) == len(words)
    labels = np.insert(untrained.predict(sentences)[0], sentences.bounds, 0)
    assert labels.any()
    assert legal_moves(2)[labels[:-1], labels[1:]].all()
    assert all(d.text[m.start : m.end] == m.text for d in Tagger(untrained, None)(documents) for m in d.mentions)
    assert Tagger(untrained, None)([Document("1", " ")])[0].mentions == []
