"""Each module here writes one folder of `sample_profiles/`, or holds source code for one."""
