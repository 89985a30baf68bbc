# tatsumi-table-4 at the paper's size: 150,000 sentences, on language models as wide as flair's. It has never been run.
extends: tatsumi-table-4
pretrain: {hidden: 1024, characters: 5000000000, window: 256, batch: 128, learning_rate: 0.003}
hide: {sentences: 150000, test_sentences: 20000}
train: {documents: 200000, hidden: 256, learning_rate: 0.002}
resources: {cache_gb: 40}
