"""Generates the definition that an entity lacks in one source from the one that it has in another."""
