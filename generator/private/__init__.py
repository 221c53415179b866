"""Private pages: the secret, the keys made from it, encryption, and what must stay apart."""
