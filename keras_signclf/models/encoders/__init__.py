"""The networks that families share, each with the source of its weights."""
