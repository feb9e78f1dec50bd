"""One file for each family, with the name of its factory."""
