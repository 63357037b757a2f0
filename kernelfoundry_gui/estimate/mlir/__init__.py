"""The child process that reads StableHLO. Nothing here is imported by the application itself."""
