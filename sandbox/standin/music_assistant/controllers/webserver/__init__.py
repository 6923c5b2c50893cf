"""The webserver, its API and its accounts."""

from .controller import WebserverController

__all__ = ["WebserverController"]
