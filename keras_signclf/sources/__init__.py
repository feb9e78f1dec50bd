"""Finding files, labels and groups; decoding and splitting them; sample data."""
