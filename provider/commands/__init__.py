"""The commands that the plugin adds to MA's registry."""
