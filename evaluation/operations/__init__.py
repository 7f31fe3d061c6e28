"""Looking after a site: backing it up, restoring it and checking its parts."""
