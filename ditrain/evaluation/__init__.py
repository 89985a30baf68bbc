"""Gold documents, and scores against them."""
