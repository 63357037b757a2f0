"""The window: pages and components. It shows numbers and computes none."""
