"""The classes that Ray keeps warm. Each loads one model once, then works on one shard at a time."""
