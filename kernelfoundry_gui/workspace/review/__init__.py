"""Reviewing many attempts: `tasks` groups them, `reading` reads one, and `reviewer` reads only what is due."""
