"""Secrets that we hand out, and what may be stored about them."""

import base64
import hashlib
import os
import secrets

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

PREFIX = "mamcp_"

_NONCE_BYTES = 12


def new_secret() -> str:
    """Return 256 random bits, with a prefix that secret scanners can look for."""
    return PREFIX + secrets.token_urlsafe(32)


def digest(secret: str) -> str:
    """Return what is stored in place of a secret. It is random, so it needs no stretching."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def seal(text: str, secret: str) -> str:
    """Encrypt text so that it opens with this secret alone."""
    nonce = os.urandom(_NONCE_BYTES)
    return base64.b64encode(nonce + _cipher(secret).encrypt(nonce, text.encode(), None)).decode()


def unseal(sealed: str, secret: str) -> str | None:
    """Return the text; None if the secret is another or the sealed text has been altered."""
    try:
        raw = base64.b64decode(sealed)
        return _cipher(secret).decrypt(raw[:_NONCE_BYTES], raw[_NONCE_BYTES:], None).decode()
    except InvalidTag, ValueError:
        return None


def _cipher(secret: str) -> AESGCM:
    return AESGCM(HKDF(SHA256(), 32, None, b"mcp_gateway sealing key").derive(secret.encode()))
