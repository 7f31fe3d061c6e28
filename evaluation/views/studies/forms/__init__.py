"""The guided path's forms. They only translate: the configuration does the validating."""
