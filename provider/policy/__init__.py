"""Who may do what. Pure: tables and functions, with no I/O."""
