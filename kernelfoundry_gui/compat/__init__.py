"""KernelFoundry's rows, DataFrames and roofs, adapted to our model and figures for `roofline.py`."""
