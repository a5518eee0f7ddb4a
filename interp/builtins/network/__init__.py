"""URIs and HTTP. httpx makes the requests, and is loaded by the first of them.

It may import any other package of builtins but `table` and `xml`.
"""
