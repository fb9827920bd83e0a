"""The built-in plugins. They import the contracts and nothing of the core."""
