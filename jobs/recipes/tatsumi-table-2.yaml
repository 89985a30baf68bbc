# Table 2 of Tatsumi, Shindo and Matsumoto names four ways to learn from a dictionary. This compares them under the
# protocol of AutoNER (Shang and others, 2018): BC5CDR with both types, its tailored dictionaries, and the text of all
# three splits, without labels, to train on. Its word vectors came from PubMed, so take a larger corpus's embeddings.
#
#   ditrain run tatsumi-table-2 corpus=CDR_Data/ vocabulary=dict_core.tsv train.unsure=dict_full.txt \
#       evaluate.test=CDR_Data/CDR_TestSet.PubTator.txt train.embeddings=runs/chemicals/model
#
# dict_core.tsv is AutoNER's dict_core.txt under the header "type<TAB>name". Without train.unsure, the fuzzy CRF is a
# plain one.
hold_out: false
linker: null
match: {abbreviations: false}
denoise: null
train: {swaps: 0, keep_dictionary: false, whole_document: false, epochs: 3}
compare:
  columns: {precision: test/typed/precision, recall: test/typed/recall, F1: test/typed/f1}
  rows:
    Dictionary:
      set: {train: {method: dictionary}}
      published: {F1: 71.98}
    Fuzzy CRF:
      published: {F1: 82.11}
    Tie or break:
      set: {train: {method: tie-or-break}}
      published: {F1: 84.80}
    Filter:
      set: {denoise: {method: filter, epochs: 1}, train: {unsure: []}}
    ditrain:
      set:
        match: {abbreviations: true}
        denoise: {epochs: 1}
        train: {keep_dictionary: true, join_parts: true, whole_document: true}
