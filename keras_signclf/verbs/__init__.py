"""One file for each thing that users ask for."""
