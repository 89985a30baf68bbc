# Table 1 of Ishigaki, Uehara, Liu, Matsumoto and Takamura: MedLinker, then with ScoreDef in its four forms, then
# ditrain's default linker.
#
#   ditrain run ishigaki-table-1 vocabulary=kb.jsonl.gz gold.train=TRAIN gold.dev=DEV evaluate.test=TEST
#
# The published figures very likely count as MedLinker's scorer does, where a right span with the wrong concept is no
# false negative. They are printed under that counting, and "standard F1" is beside it. "def." is for the mentions
# whose concept has a MeSH or Wikipedia definition.
extends: medmentions
evaluate: {test: {as_medlinker: true}}
linker: {other_names: false, name_encoder: false}
tune: {combiner: max}
compare:
  significance: test/linked
  columns:
    standard F1: test/linked/f1
    P: test/medlinker/precision
    R: test/medlinker/recall
    F1: test/medlinker/f1
    def. standard F1: test/defined linked/f1
    def. P: test/defined medlinker/precision
    def. R: test/defined medlinker/recall
    def. F1: test/defined medlinker/f1
  rows:
    MedLinker:
      set: {linker: {score_def: none}}
      published: {P: 40.69, R: 59.59, F1: 48.36, def. P: 41.68, def. R: 63.31, def. F1: 50.27}
    MeSH:
      set: {linker: {score_def: mesh}}
      published: {P: 40.92, R: 59.73, F1: 48.57, def. P: 42.10, def. R: 64.54, def. F1: 50.64}
    MeSH + Wikipedia:
      set: {linker: {score_def: both}}
      published: {P: 40.97, R: 59.75, F1: 48.61, def. P: 42.19, def. R: 63.59, def. F1: 50.72}
    Gaps filled:
      set: {linker: {score_def: filled}}
      published: {P: 40.98, R: 59.76, F1: 48.62, def. P: 42.20, def. R: 63.60, def. F1: 50.74}
    Separate encoders:
      set: {linker: {score_def: separate}}
      published: {P: 41.13, R: 59.85, F1: 48.75, def. P: 42.38, def. R: 63.70, def. F1: 50.89}
    ditrain:
      set: {linker: {other_names: true, name_encoder: true}, tune: {combiner: learned}}
