"""What a caller gets back: filtered, redacted, projected and cut into pages."""
