"""Tokens, sentences, lookup keys and abbreviations, each computed for a whole batch of texts at once."""
