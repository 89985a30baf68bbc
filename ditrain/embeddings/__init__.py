"""Frozen features for tokens: language models and encoders, which stack."""
