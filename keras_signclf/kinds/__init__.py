"""Describing and decoding one sound or picture: the only decoder, for every verb."""
