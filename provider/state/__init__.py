"""What the plugin remembers across restarts, kept in MA's data folder."""
