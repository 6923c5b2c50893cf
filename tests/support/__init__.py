"""What the tests share: a server to talk to, and ways to talk to it."""
