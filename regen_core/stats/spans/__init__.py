"""What marked errors say beyond their penalties: their kinds, and whether judges mark the same words."""
