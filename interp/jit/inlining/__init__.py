"""The call tree, and the policies that decide over it. It imports only the framework."""
