"""The study that `regen demo` sets up."""
