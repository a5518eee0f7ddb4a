"""What the tests and the scripts in bench/ share: generators of programs, and clients that drive the product.

It is not installed, and may import only `interp`.
"""
