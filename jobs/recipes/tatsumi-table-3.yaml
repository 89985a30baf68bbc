# Table 3 of Tatsumi, Shindo and Matsumoto: language models over characters and over subwords, each stacked with
# GloVe, under a BiLSTM-CRF that is trained on gold CHEMDNER. Sized for two cores.
#
#   ditrain run tatsumi-table-3 corpus=medline/ vocabulary=CTD_chemicals.tsv.gz \
#       gold.train=training.abstracts.txt evaluate.test=evaluation.abstracts.txt
extends: chemicals
gold: {}
linker: null
pretrain: {characters: 8000000, batch: 32, learning_rate: 0.02}
train: {epochs: 6, dropout: 0.2, learning_rate: 0.008}
compare:
  columns:
    perplexity: pretrain/forward perplexity
    features, s: features/seconds
    epoch, s: train/seconds an epoch
    F1: test/span/f1
  rows:
    # The paper's times are of one epoch with its features, on its own hardware.
    Sub1k:
      set: {train: {embeddings: ["subwords:1000", glove]}}
      published: {perplexity: 4.63, "epoch, s": 272, F1: 72.21}
    Sub8k:
      set: {train: {embeddings: ["subwords:8000", glove]}}
      published: {perplexity: 6.88, "epoch, s": 244, F1: 73.81}
    Characters:
      set: {train: {embeddings: [characters, glove]}}
      published: {perplexity: 2.06, "epoch, s": 527, F1: 83.64}
