"""One Ray driver for each stage, the recipe runner, and the command line."""
