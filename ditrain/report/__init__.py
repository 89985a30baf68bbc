"""Pages for people to read: highlighted documents, and the report of a run."""
