# A tagger for any kind of name, from a table of names and raw text. With ids in the table, a linker too.
#
#   ditrain run tagger corpus=abstracts/ vocabulary=names.xlsx
fetched: {corpus: medline}
