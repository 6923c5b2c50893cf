"""Music Assistant's JWTs: HS256, with no audience."""

from typing import Any

import jwt


class JWTHelper:
    """Signs and reads tokens with the server's key."""

    algorithm = "HS256"

    def __init__(self, secret_key: str) -> None:
        self.secret_key = secret_key

    def encode_claims(self, claims: dict[str, Any]) -> str:
        """Sign claims."""
        return jwt.encode(claims, self.secret_key, self.algorithm)

    def decode_token(self, token: str, verify_exp: bool = True) -> dict[str, Any]:
        """Return the verified claims. A token that names an audience does not verify."""
        return jwt.decode(token, self.secret_key, [self.algorithm], {"verify_exp": verify_exp})

    def get_token_id(self, token: str) -> str | None:
        """Return `jti` without checking the signature."""
        try:
            token_id = jwt.decode(token, options={"verify_signature": False}).get("jti")
        except jwt.InvalidTokenError:
            return None
        return str(token_id) if token_id else None
