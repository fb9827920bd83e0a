"""Opens slides and reads their pixels."""
