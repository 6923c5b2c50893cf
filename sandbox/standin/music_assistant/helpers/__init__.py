"""Helpers that controllers and providers share."""
