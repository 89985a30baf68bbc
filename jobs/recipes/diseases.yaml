# A disease tagger and linker from MEDIC, CTD's disease vocabulary, and raw Medline. No gold label is read.
#
#   ditrain run diseases corpus=medline/ vocabulary=CTD_diseases.tsv.gz
fetched: {corpus: medline, vocabulary: ctd/CTD_diseases.tsv.gz}
vocabulary:
  label: Disease
match:
  # Of the names matched most often in raw Medline: words for no one disease, and MEDIC's synonyms that are
  # everyday words or proteins.
  exclude: [disease, disorder, syndrome, included, strain, emergency, recurrence, relapse, corn, ganglion, albumin,
            leptin]
train: {join_parts: true}
