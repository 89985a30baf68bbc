"""Links mentions to concepts. Scores are columns over (mention, candidate) pairs; a combiner chooses, or says NIL."""
