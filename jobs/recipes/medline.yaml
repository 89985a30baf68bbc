# The chemicals of all Medline. Training reads a sample from every file, and the student annotates them all. Run it
# again after each fetch: a model is trained anew whenever its corpus changes, so that is the baseline alone, and only
# the new update files are annotated.
#
#   ditrain fetch medline && ditrain fetch mesh && ditrain run medline
extends: chemicals
fetched: {corpus: medline/baseline, annotate: medline}
train: {documents: 50000}
distill: {documents: 200000}
