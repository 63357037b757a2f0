"""Programs that a case starts in a process of their own."""
