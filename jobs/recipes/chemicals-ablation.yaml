# What each part of `chemicals` adds, on a dev set. In the folder of a `chemicals` run, it reuses that run's stages.
#
#   ditrain run chemicals-ablation corpus=medline/ vocabulary=CTD_chemicals.tsv.gz \
#       evaluate.dev=CDR_DevelopmentSet.PubTator.txt evaluate.dev.type=Chemical --out runs/chemicals
extends: chemicals
linker: null
compare:
  columns: {precision: dev/span/precision, recall: dev/span/recall, F1: dev/span/f1, unseen recall: dev/unseen/recall}
  rows:
    All: {}
    No joining: {set: {train: {join_parts: false}}}
    No whole document: {set: {train: {whole_document: false}}}
    No joining, no dictionary: {set: {train: {join_parts: false, keep_dictionary: false}}}
    No doubt: {set: {denoise: null}}
