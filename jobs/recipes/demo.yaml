# Every stage, at the smallest size that shows it working. The sample is model-written.
corpus: sample/corpus.jsonl
vocabulary: sample/vocabulary.jsonl
gold: {train: sample/train.pubtator, dev: sample/dev.pubtator, tagger: false}
pretrain: {hidden: 64, characters: 300000, window: 64, batch: 32}
denoise: {folds: 2}
train:
  embeddings: [characters, sentence-transformers/all-MiniLM-L6-v2]
  hidden: 64
  batch_tokens: 300
  min_batches: 150
distill: {min_documents: 1, width: 48, buckets: 16384, min_batches: 100}
define: {examples: 64, batch: 8, max_tokens: 32}
linker: {encoder: sentence-transformers/all-MiniLM-L6-v2, candidates: 8, folds: 2}
tune: {trials: 4}
annotate: sample/test.pubtator
evaluate: {sample: sample/test.pubtator}
