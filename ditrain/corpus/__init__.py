"""A corpus on disk: one Parquet shard for each input file, kept in step with Medline's revisions."""
