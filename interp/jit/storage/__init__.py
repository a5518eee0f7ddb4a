"""Machine code that is made in one process and runs in another: a stencil from the cache, or a unit from a worker.

It is stored with a *recipe* for each constant. `names` and `linking` read that, and are light; `packing` writes it.
It may import `backend` and all below that.
"""
