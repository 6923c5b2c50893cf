"""What the load and cost benchmarks share: sandboxes with instruments, and the table of results."""
