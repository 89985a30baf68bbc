#!/usr/bin/env bash
# Runs a built-in recipe on the public data described in docs/results.md.
# Usage: [STAGE=train] benchmarks/recipes.sh DATA RECIPE [key=value ...] [--out DIR]
set -euo pipefail
data=$1 recipe=$2
shift 2
gold=$data/gold
text="$data/medline/pubmed20n0014.xml.gz,$data/medline/pubmed21n1298.xml.gz,$data/abstracts/pubmed_abstracts.jsonl.xz"

case $recipe in
chemicals)
    settings=(
        "corpus=[$text,$gold/chemdner/training.abstracts.txt.gz,$gold/bc5cdr/CDR_TrainingSet.PubTator.txt.gz,$gold/ncbi_disease/NCBItrainset_corpus.txt.gz]"
        "vocabulary=$data/dictionaries/mesh_chemicals.tsv.gz"
        "annotate=$data/medline/pubmed21n1298.xml.gz"
        "evaluate.bc5cdr-dev={files: $gold/bc5cdr/CDR_DevelopmentSet.PubTator.txt.gz, type: Chemical}"
        "evaluate.bc5cdr-test={files: $gold/bc5cdr/CDR_TestSet.PubTator.txt.gz, type: Chemical}"
        "evaluate.chemdner-dev=$gold/chemdner/development.abstracts.txt.gz"
        "evaluate.chemdner-test=$gold/chemdner/evaluation.abstracts.txt.gz"
    ) ;;
medmentions)
    split() { echo "{files: $gold/medmentions/st21pv_rebuilt.pubtator.txt.gz, ids: $gold/medmentions/corpus_pubtator_pmids_$1.txt}"; }
    settings=(
        "vocabulary=$data/kb/kb.jsonl.gz"
        "gold.train=$(split trng)" "gold.dev=$(split dev)" "evaluate.test=$(split test)"
    ) ;;
*)
    echo "No data is set up for the recipe '$recipe'." >&2
    exit 2 ;;
esac
exec python -m jobs "${STAGE:-run}" "$recipe" "${settings[@]}" "$@"
