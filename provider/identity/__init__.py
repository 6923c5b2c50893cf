"""From a bearer to a caller, and the tokens that only this endpoint accepts."""
