"""The commands that a caller can find, what each takes, and how arguments are read."""
