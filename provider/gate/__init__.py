"""The one path of every call: bind, plan, decide, confirm, run, shape, audit."""
