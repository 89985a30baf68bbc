# Table 4 of Tatsumi, Shindo and Matsumoto: does the k-fold filter help a tagger to find names that its dictionary
# lacks? A fifth of the names are hidden. Test 1 is labelled with those, and Test 2 with all. As in the paper, the
# embeddings are learnt from the whole corpus. Sized for two cores.
#
#   ditrain run tatsumi-table-4 corpus=medline/ vocabulary=CTD_chemicals.tsv.gz
extends: chemicals
linker: null
match: {abbreviations: false, patterns: null}
hide: {names: 0.2, sentences: 2500, test_sentences: 1500}
denoise: {method: filter, folds: 4, epochs: 5}
train: {epochs: 15, swaps: 0, keep_dictionary: false, join_parts: false, whole_document: false}
compare:
  seeds: [0, 1, 2]
  columns:
    T1 P: hidden-names/span/precision
    T1 R: hidden-names/span/recall
    T1 F1: hidden-names/span/f1
    T2 P: all-names/span/precision
    T2 R: all-names/span/recall
    T2 F1: all-names/span/f1
  rows:
    Baseline:
      set: {denoise: null}
      published: {T1 P: 30.43, T1 R: 27.13, T1 F1: 28.69, T2 P: 94.15, T2 R: 79.54, T2 F1: 86.23}
    Filtered:
      published: {T1 P: 34.30, T1 R: 32.90, T1 F1: 33.58, T2 P: 92.52, T2 R: 80.70, T2 F1: 86.21}
