"""The core controllers."""
