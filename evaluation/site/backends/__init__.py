"""Django's two database backends and its file store, adapted to survive power cuts and outages."""
