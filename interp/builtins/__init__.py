"""The primitives under the library. `interp.nodes.primitives` says how they are declared."""
