"""Studies that aim at the best system, the top k or the whole order, and choose their pairs."""
