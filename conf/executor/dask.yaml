# A local Dask cluster, or the scheduler at `address`.
name: dask
address: null
