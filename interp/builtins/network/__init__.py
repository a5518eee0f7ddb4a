"""URIs and HTTP. httpx makes the requests, and is loaded by the first of them."""
