"""The BiLSTM-CRF tagger: its labels, its training data, and the k-fold filter."""
