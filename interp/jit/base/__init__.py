"""The base tier: the tree interpreter itself, as machine code that every program shares.

Each method of each node class is compiled once per machine into a *stencil*, which reads the node's fields as data
and calls its children through a table. It runs the same trees as Python does, and fills in the same profiles.

`tier` runs in every program, and imports nothing of the compiler. The others make stencils, and may import all but
`tiers`.
"""
