"""The `signclf` command."""
