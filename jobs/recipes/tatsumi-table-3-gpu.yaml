# tatsumi-table-3 at the paper's size: 150 epochs, on language models as wide as flair's. It has never been run.
# The paper gives no width and no count of characters; its corpus was some three million sentences.
extends: tatsumi-table-3
pretrain: {hidden: 1024, characters: 5000000000, window: 256, batch: 128, learning_rate: 0.003}
train: {hidden: 256, epochs: 150, dropout: 0.5, learning_rate: 0.002}
