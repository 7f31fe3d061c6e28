"""A results document in words: the finding, the methods, and how figures are written."""
