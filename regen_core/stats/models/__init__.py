"""Models as judges: how far each agrees with people, and estimates in which people correct it."""
