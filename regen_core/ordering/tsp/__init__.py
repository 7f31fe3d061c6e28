"""Word ordering as a travelling salesman problem, after Horvat and Byrne (2014)."""
