"""The primitives under the library. `interp.nodes.primitives` says how they are declared.

There is a package for each subject. They lie in layers, which pyproject.toml lists, and all may import `nodes`,
`values` and `framework`.
"""
