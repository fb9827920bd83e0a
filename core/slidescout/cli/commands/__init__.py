"""One module for each command, named as the command, with a function `command`.

Each imports its work inside that function, so that `--help` loads nothing heavy.
"""
