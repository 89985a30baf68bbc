# A linker for mentions that you already have. No tagger is trained, so it needs no corpus: `ditrain link` uses the
# model, and `ditrain annotate` tags with the vocabulary's names.
#
#   ditrain run link vocabulary=hp.obo
#   ditrain run link vocabulary=hp.obo gold.train=train.pubtator gold.dev=dev.pubtator
fetched: {vocabulary: mesh}
train: {method: dictionary}
