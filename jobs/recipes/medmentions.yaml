# UMLS linking on MedMentions st21pv, with generated definitions. Sized for a laptop.
#
#   ditrain run medmentions vocabulary=kb.jsonl.gz \
#       gold.train=CORPUS gold.train.ids=corpus_pubtator_pmids_trng.txt \
#       gold.dev=CORPUS gold.dev.ids=corpus_pubtator_pmids_dev.txt \
#       evaluate.test=CORPUS evaluate.test.ids=corpus_pubtator_pmids_test.txt
gold: {}
train:
  embeddings: sentence-transformers/all-MiniLM-L6-v2
  hidden: 256
  epochs: 8
  dropout: 0.3
define: {examples: 1600, limit: 3000}
linker: {encoder: sentence-transformers/all-MiniLM-L6-v2}
