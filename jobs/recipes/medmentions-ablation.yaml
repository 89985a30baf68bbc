# What real and generated definitions add to the linker of `medmentions`, on the gold mentions of gold.dev. Each row
# gives its best candidate, so F1 is accuracy. Run it as `medmentions`, in the same folder to reuse the definitions.
extends: medmentions
train: {method: dictionary}
tune: {objective: accuracy, trials: 4}
compare:
  columns: {accuracy: tune/dev F1, candidate recall: train-linker/dev candidate recall}
  rows:
    No definitions: {set: {linker: {score_def: none}}}
    Real: {set: {linker: {score_def: real}}}
    Real and generated: {}
