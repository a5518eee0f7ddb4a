"""The process and its surroundings: the console, the clock, other programs and resources."""
