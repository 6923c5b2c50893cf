"""Load and faults, against sandboxes on loopback. Each row is bounded in count and time."""
