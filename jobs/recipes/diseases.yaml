# A disease tagger and linker from MEDIC, CTD's disease vocabulary, and raw Medline. No gold label is read.
#
#   ditrain run diseases corpus=medline/ vocabulary=CTD_diseases.tsv.gz
vocabulary:
  label: Disease
match:
  # The vocabulary's root, and words that end the names of diseases but name none alone.
  exclude: [disease, disorder, syndrome]
