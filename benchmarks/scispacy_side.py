"""scispacy's half of candidates.py. It runs in scispacy's own environment: python scispacy_side.py FOLDER"""

import json
import sys
import time
from pathlib import Path

from scispacy.candidate_generation import CandidateGenerator, create_tfidf_ann_index
from scispacy.linking_utils import KnowledgeBase

folder = Path(sys.argv[1])
task = json.loads((folder / "task.json").read_text())
knowledge = KnowledgeBase(str(folder / "kb.jsonl"))
started = time.process_time()
names, vectorizer, index = create_tfidf_ann_index(None, knowledge)
result = {"build": time.process_time() - started}
index.setQueryTimeParams({"efSearch": 200})  # as when scispacy loads an index
generator = CandidateGenerator(index, vectorizer, names, knowledge)
for name, mentions in task["mentions"].items():
    started = time.process_time()
    found = [sorted(each, key=lambda one: -max(one.similarities)) for each in generator(mentions, task["names"])]
    result[name] = time.process_time() - started, [[int(one.concept_id) for one in each] for each in found]
(folder / "result.json").write_text(json.dumps(result))
