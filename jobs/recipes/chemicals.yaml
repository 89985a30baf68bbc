# A chemical tagger and linker from MeSH or CTD and raw Medline. No gold label is read.
#
#   ditrain run chemicals corpus=medline/ vocabulary=CTD_chemicals.tsv.gz
vocabulary:
  label: Chemical
  # Small molecules: inorganic, organic, heterocyclic, polycyclic, carbohydrates, lipids, nucleotides, amino acids.
  branches: [D01, D02, D03, D04, D09, D10, D13, D12.125]
