"""Enso's self-specialising nodes, and the building of them from IR.

A frame is a tuple, here called `env`: what the function captured, its arguments, then each variable in
scope. Binding a variable makes a longer tuple, so frames are immutable and cost compiled code nothing.

A node built for tail position may return a `TailCall`; any other returns a value.

`rare` has the nodes that most programs never build, which therefore load on demand.

This package may import `values`, `ir` and `framework`. It finds a builtin by name, and imports none.
"""
