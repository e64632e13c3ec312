"""From a Spec to its runs and their windows, as integer instants."""
