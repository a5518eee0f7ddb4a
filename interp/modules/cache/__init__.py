"""The cache folder: stored IR and machine code. It knows the records that it stores, and not how they are made."""
