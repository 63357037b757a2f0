"""What a profile holds. This layer imports nothing else of the project."""
