"""Finds a vocabulary's names in text."""
