"""Intel GPUs as data. `devices` lists the products, each on one of the `platforms` of the `families`.
`identify` finds which one a run used and returns a `gpu.Gpu`, which gives the roofs."""
