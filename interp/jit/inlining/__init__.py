"""The call tree, and the policies that decide over it. It imports only the framework.

The names here are all that a policy of one's own needs. `docs/inlining.md` describes them.
"""

from interp.jit.inlining.aggressive import Aggressive
from interp.jit.inlining.conservative import Conservative
from interp.jit.inlining.policy import Policy
from interp.jit.inlining.tree import Call, CallTree, Refusal

__all__ = ["Aggressive", "Call", "CallTree", "Conservative", "Policy", "Refusal"]
