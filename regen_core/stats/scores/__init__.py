"""Statistics of answers about one output: ratings, ranks and labels."""
