"""XML. lxml parses and writes it, and evaluates XPath.

It may import any other package of builtins but `table` and `network`.
"""
