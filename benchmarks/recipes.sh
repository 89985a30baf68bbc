#!/usr/bin/env bash
# Runs a built-in recipe, or a named use of one, on the public data described in docs/results.md.
# Usage: [STAGE=train] benchmarks/recipes.sh DATA RECIPE [key=value ...] [--out DIR]
set -euo pipefail
data=$1 recipe=$2
shift 2
gold=$data/gold
cdr() { echo "$gold/bc5cdr/CDR_$1Set.PubTator.txt.gz"; }
cdr_chemicals() { echo "{files: $(cdr "$1"), type: Chemical}"; }
ncbi() { echo "$gold/ncbi_disease/NCBI$1set_corpus.txt.gz"; }
chemdner() { echo "$gold/chemdner/$1.abstracts.txt.gz"; }
medline=$data/medline/pubmed20n0014.xml.gz,$data/medline/pubmed21n1298.xml.gz,$data/abstracts/pubmed_abstracts.jsonl.xz
corpus="corpus=[$medline,$(chemdner training),$(cdr Training),$(ncbi train)]"
mesh=vocabulary=$data/dictionaries/mesh_chemicals.tsv.gz
medic=vocabulary=$data/dictionaries/medic_2012.tsv.gz

case $recipe in
chemicals)
    settings=(
        "$corpus" "$mesh" "annotate=[]"
        "evaluate.bc5cdr-dev=$(cdr_chemicals Development)" "evaluate.bc5cdr-test=$(cdr_chemicals Test)"
        "evaluate.chemdner-test=$(chemdner evaluation)"
    ) ;;
chemicals-ablation)
    settings=("$corpus" "$mesh" "evaluate.dev=$(cdr_chemicals Development)") ;;
chemdner-best)
    # Needs train.start_from=MODEL, the model of the chemicals recipe.
    recipe=chemicals
    settings=(
        "$mesh" linker=null "gold.train=[$(chemdner training),$(chemdner development)]"
        train.epochs=2 train.dropout=0.2 train.keep_dictionary=false train.join_parts=false
        "evaluate.test=$(chemdner evaluation)"
    ) ;;
hundred-abstracts)
    # Needs train.start_from=MODEL, or train.embeddings=MODEL for a tagger that starts from nothing.
    recipe=chemicals ids=${TMPDIR:-/tmp}/hundred-abstracts.txt
    gzip -dc "$(cdr Training)" | awk -F'|' '$2 == "t" && ++n <= 100 { print $1 }' >"$ids"
    settings=(
        "$mesh" linker=null "gold.train=$(cdr_chemicals Training)" "gold.train.ids=$ids"
        "evaluate.dev=$(cdr_chemicals Development)" "evaluate.test=$(cdr_chemicals Test)"
    ) ;;
diseases)
    settings=(
        "$corpus" "$medic" "annotate=[]"
        "evaluate.ncbi-dev=$(ncbi develop)" "evaluate.ncbi-test=$(ncbi test)"
    ) ;;
tatsumi-table-2*)
    # AutoNER's typed list has no header.
    typed=${TMPDIR:-/tmp}/autoner-core.tsv
    { printf 'type\tname\n'; cat "$data/dictionaries/autoner/dict_core.txt"; } >"$typed"
    settings=(
        "corpus=[$(cdr Training),$(cdr Development),$(cdr Test)]" "vocabulary=$typed"
        "train.unsure=$data/dictionaries/autoner/dict_full.txt"
        "evaluate.test=$(cdr Test)"
    ) ;;
tatsumi-table-3*)
    settings=("$corpus" "$mesh" "gold.train=$(chemdner training)" "evaluate.test=$(chemdner evaluation)") ;;
tatsumi-table-4*)
    settings=("$corpus" "$mesh") ;;
medmentions* | ishigaki-table-1*)
    split() { echo "{files: $gold/medmentions/st21pv_rebuilt.pubtator.txt.gz, ids: $gold/medmentions/corpus_pubtator_pmids_$1.txt}"; }
    settings=(
        "vocabulary=$data/kb/kb.jsonl.gz"
        "gold.train=$(split trng)" "gold.dev=$(split dev)" "evaluate.test=$(split test)"
    ) ;;
link-bc5cdr | link-bc5cdr-gold)
    settings=(
        "$corpus" "$mesh" "annotate=[]" tune.objective=accuracy
        "evaluate.dev=$(cdr_chemicals Development)" "evaluate.test=$(cdr_chemicals Test)"
    )
    if [ "$recipe" = link-bc5cdr-gold ]; then
        settings+=("gold.train=$(cdr_chemicals Training)" "gold.dev=$(cdr_chemicals Development)")
    fi
    recipe=link ;;
link-ncbi)
    recipe=link
    settings=(
        "$medic" tune.objective=accuracy "gold.train=$(ncbi train)" "gold.dev=$(ncbi develop)"
        "evaluate.dev=$(ncbi develop)" "evaluate.test=$(ncbi test)"
    ) ;;
*)
    echo "No data is set up for the recipe '$recipe'." >&2
    exit 2 ;;
esac
exec python -m jobs "${STAGE:-run}" "$recipe" "${settings[@]}" "$@"
