"""Ordering one typed bag while its user waits, outside the web process."""
