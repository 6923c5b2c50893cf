"""A stand-in for the Music Assistant server, with its module paths and names."""

from .mass import MusicAssistant

__all__ = ["MusicAssistant"]
