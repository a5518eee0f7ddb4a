"""What the top tier compiles and when, in which process, and a unit's life.

`manager`, `unit` and `worker` run in the program's process, and import nothing of the compiler until they must.
"""
