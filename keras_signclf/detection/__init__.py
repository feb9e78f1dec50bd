"""Finding the events in a long recording."""
