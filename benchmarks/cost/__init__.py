"""What the gateway costs in bytes, CPU and event-loop time, each beside its baseline."""
