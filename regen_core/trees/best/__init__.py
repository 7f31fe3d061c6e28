"""The `best` model: a conditional random field over the orders of each node, with a word model beside it."""
