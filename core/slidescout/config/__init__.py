"""Settings: recipes, YAML files and `--set`."""
