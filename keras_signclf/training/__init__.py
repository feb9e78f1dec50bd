"""The one recipe that `train`, `tune` and `cross_validate` share."""
