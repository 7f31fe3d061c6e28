"""A results document as tables of finished text, which each format only has to lay out."""
