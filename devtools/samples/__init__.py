"""The generator of modelled profiles. `python -m devtools.samples` writes `sample_profiles/` again."""
