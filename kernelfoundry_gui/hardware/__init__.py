"""Intel GPUs as data: families, devices, roofs, and which device a run used."""
