"""XML. lxml parses and writes it, and evaluates XPath."""
