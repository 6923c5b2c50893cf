"""Helpers of the webserver."""
