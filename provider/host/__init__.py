"""The only code that touches Music Assistant. The rest of the plugin sees `interface` alone."""
