"""Ordering one typed bag, as a job that its user waits for."""
