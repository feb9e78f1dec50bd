"""Scores, data checks and the ways to show them. Nothing heavy is imported until it is drawn."""
