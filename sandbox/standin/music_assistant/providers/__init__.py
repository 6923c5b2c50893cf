"""The demo providers, and the package that plugins are imported into."""
