# ishigaki-table-1 at the paper's size: the st21pv subset of a UMLS release, SciBERT, and definition encoders that are
# trained whole. It has never been run. Give vocabulary=META/, and Wikipedia's leads as vocabulary.definitions.
extends: ishigaki-table-1
vocabulary:
  types: [T005, T007, T017, T022, T031, T033, T037, T038, T058, T062, T074, T082, T091, T092, T097, T098, T103, T168,
          T170, T201, T204]
  sources: [CPT, FMA, GO, HGNC, HPO, ICD10, ICD10CM, ICD9CM, MDR, MSH, MTH, NCBI, NCI, NDDF, NDFRT, OMIM, RXNORM,
            SNOMEDCT_US]
train: {embeddings: allenai/scibert_scivocab_uncased}
define: {examples: 20000, layers: null, max_tokens: 64, learning_rate: 1.0e-4, names_limit: null}
linker: {encoder: allenai/scibert_scivocab_uncased, whole_encoders: true}
