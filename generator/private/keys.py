"""A key for each folder of the site, derived by HKDF-SHA256 (RFC 5869).

A folder's key gives the keys of the folders below it, and of no others. So one link opens a site,
and another only one of its pages. templates/private.js derives the same keys; changing a label
here breaks every link that was ever sent.
"""

import hmac
from dataclasses import dataclass

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from generator.private.secret import PRIVATE_FOLDER

_FORMAT = "liftlog 1"


@dataclass(frozen=True, repr=False)
class FolderKey:
    folder: str  # a URL from the site's root: "experiments/checkout/", or "" for the whole site
    key: bytes

    @classmethod
    def from_secret(cls, secret: str, folder: str) -> "FolderKey":
        """The key of a private site or of a private page, which no other key gives."""
        return cls(folder, _derive(secret.encode(), f"root {folder}"))

    def below(self, folder: str) -> "FolderKey":
        assert folder.startswith(self.folder)
        key = self.key
        for name in folder.removeprefix(self.folder).split("/")[:-1]:
            key = _derive(key, f"folder {name}")
        return FolderKey(folder, key)

    @property
    def url(self) -> str:
        """Where the folder is published, under a name that says nothing about it."""
        return f"{PRIVATE_FOLDER}{_derive(self.key, 'address')[:10].hex()}/" if self.folder else ""

    @property
    def link(self) -> str:
        return f"{self.url}#{self.key.hex()}"

    def encrypt(self, content: bytes) -> bytes:
        """AES-256-GCM, after its nonce.

        The nonce is an HMAC of the content, as in Rogaway and Shrimpton's SIV (2006). So a build
        repeats exactly, and different contents get different nonces.
        """
        nonce = hmac.digest(_derive(self.key, "nonce"), content, "sha256")[:12]
        return nonce + AESGCM(_derive(self.key, "encryption")).encrypt(nonce, content, None)


def secret_id(secret: str) -> str:
    """Tells secrets apart, and may be published."""
    return _derive(secret.encode(), "id")[:10].hex()


def _derive(key: bytes, purpose: str) -> bytes:
    return HKDF(SHA256(), 32, salt=None, info=f"{_FORMAT} {purpose}".encode()).derive(key)
