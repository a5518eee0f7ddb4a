"""What the top tier compiles and when, in which process, and a unit's life.

It may import the whole compiler. But `manager`, `evidence`, `unit` and `worker` run in the program's process, and
import nothing of it until they must.
"""
