"""Which of many attempts is best: their `results`, their `ranking`, and their `failures` by message."""
