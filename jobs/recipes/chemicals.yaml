# A chemical tagger and linker from MeSH or CTD and raw Medline. No gold label is read.
#
#   ditrain run chemicals corpus=medline/ vocabulary=CTD_chemicals.tsv.gz
fetched: {corpus: medline, vocabulary: mesh}
vocabulary:
  label: Chemical
  # Small molecules: inorganic, organic, heterocyclic, polycyclic, carbohydrates, lipids, nucleotides, amino acids,
  # peptides.
  branches: [D01, D02, D03, D04, D09, D10, D13, D12.125, D12.644]
  # Filed under those too: proteins, enzymes, nucleic acids, lipoproteins, oils, peptide hormones, lipopolysaccharides.
  exclude_branches: [D12.776, D08.811, D13.444, D13.150, D10.532, D10.627, D12.644+D06.472, D09.400+D09.698]
match:
  # Of the names matched most often in raw Medline: everyday words, and kinds of matter with no one structure.
  exclude: [water, acid, salt, ion, anion, cation, electrolyte, proton, element, metal, mineral, isotope,
            radionuclide, reactive oxygen species, lipid, peptide, retinal]
  patterns:
    Chemical: |
      (?x) (?=[A-Z(]) (?<![\w-]) (?<!mm\s)
      (?: # a formula of several elements, with a count or a two-letter symbol: H2O2, CO(2), NaCl, not CNS
          (?=[A-Z]+[a-z] | [A-Z]+\(?[2-9]) (?![A-Z]+[2-9]\b(?<![OH].))
          (?: (?:[HCNOS]|K(?=[CMON])|(?<=[\da-z)])[FIP]|A[gul]|B[ar]|C[adelru]|Fe|Hg|Li|M[gn]|N[ai]|P[bdt]|S[ein]|Ti|Z[nr])
              (?:[2-9]|\([2-9]\))? ){2,9} (?:\(\d?[+-]\)|\+)?
        | # a symbol that is no English word, with any charge or oxidation state: Cu, Ca2+, Fe(III)
          (?:A[gul]|Br|C[adlru]|Fe|Hg|Li|M[gn]|N[ai]|P[bdt]|S[ei]|Ti|Z[nr]) (?:\((?:[IV]{1,3}|\d?[+-])\)|\d?\+)?
        | # a one-letter element with a charge, as a molecule or as an isotope: K+, O2, (13)C
          [KH](?:\(\+\)|\+) | [ON](?:2|\(2\)) | \(\d{1,3}\)[HCNOFPSI]
        | # a drug's code from before it had a name: MK-801, not an antigen such as CD133, or a register's number
          (?!C[AD]|ATCC|GSE|NCT|PMC|PMID|CRD|ISO) (?:[A-Z]{2}-?\d{3} | [A-Z]{2,4}-?\d{4,7})
      ) (?![\w+])
train: {join_parts: true}
