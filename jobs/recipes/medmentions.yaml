# UMLS linking on MedMentions st21pv, with generated definitions. Sized for a laptop.
#
#   ditrain run medmentions vocabulary=kb.jsonl.gz \
#       gold.train=CORPUS gold.train.ids=corpus_pubtator_pmids_trng.txt \
#       gold.dev=CORPUS gold.dev.ids=corpus_pubtator_pmids_dev.txt \
#       evaluate.test=CORPUS evaluate.test.ids=corpus_pubtator_pmids_test.txt
fetched:
  gold:
    train: {files: medmentions/corpus_pubtator.txt.gz, ids: medmentions/corpus_pubtator_pmids_trng.txt}
    dev: {files: medmentions/corpus_pubtator.txt.gz, ids: medmentions/corpus_pubtator_pmids_dev.txt}
  evaluate:
    test: {files: medmentions/corpus_pubtator.txt.gz, ids: medmentions/corpus_pubtator_pmids_test.txt}
gold: {}
train:
  embeddings: sentence-transformers/all-MiniLM-L6-v2
  hidden: 256
  epochs: 8
  dropout: 0.3
# One pass over the pairs. The linker reads no more of a definition than 40 subwords.
define: {examples: 6750, layers: 2, max_tokens: 40, learning_rate: 3.0e-4, from_names: true, names_limit: 10000}
linker: {encoder: sentence-transformers/all-MiniLM-L6-v2}
