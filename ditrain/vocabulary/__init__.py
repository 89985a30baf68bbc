"""Entities with ids, names, types and definitions: the matcher's dictionary and the linker's knowledge base."""
