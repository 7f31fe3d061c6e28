"""Statistics of choices between two outputs: tests of pairs, the ranking, and diagnostics."""
