"""What every other part builds on: errors, progress, files, and the library's few types."""
