"""A project in which everything private has a word that nothing public has."""

import base64
import json
import re
import zlib

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from tests.projects import COLLECTION, article, collection_rows, experiment

SECRET = "9f2c41d07be35a68c1e0f4b7a2d93c5e817b6f0d4a29ce3518d7f60b4c9a2e73"
OTHER_SECRET = "Qm4xV7bT2kLp9Zr1Hc8sYw3Nf6Ju0Ae5Gd-Xo_RiKvB"

REPORT = """---
title: Quokka pricing
subtitle: Quokka subtitle
author: Quokka team
date: 2031-07-09
tags: [quokka-tag, shared]
series: Quokka series
aliases: [/experiments/quokka-before/, /quokka.html]
control: Quokka old
variants:
  Quokka old: {size: 73519, quokka_sales: 4817}
  Quokka new: {size: 73388, quokka_sales: 5293}
metrics:
  quokka_sales: {type: rate}
MORE
---
Quokka prose, with [a file](quokka-notes.txt), [an essay](../articles/essay.md) and
[another site](https://example.org/).

## Quokka heading
"""


def write_pages(project, more="private: true"):
    project.write("content/experiments/quokka-test.md", REPORT.replace("MORE", more))
    project.write("content/experiments/quokka-notes.txt", "Quokka notes")
    collection = COLLECTION.replace("Headlines", f"Quokka archive\naliases: /quokka-all/\n{more}")
    project.write("content/experiments/quokka-archive.md", collection)
    project.write("content/experiments/tests.csv", collection_rows(3).replace("\nt", "\nquokka"))
    body = "Up {{ quokka-test: lift }}; see [the test](../experiments/quokka-test.md)."
    project.write("content/pages/quokka-é.md", article("Quokka memo", more, body))


def write_public_pages(project):
    project.write("content/articles/essay.md", article("Essay", "tags: [shared]"))
    project.write("content/experiments/checkout.md", experiment())


def link(project, *arguments):
    result = project.invoke("link", *arguments)
    assert result.exit_code == 0, result.output
    return result.output.removesuffix("\n")


def encrypted(page):
    return base64.b64decode(re.search(rb'id="bundle"[^>]*>([^<]+)', page)[1])


def decrypted(page, key):
    """Reads a bundle as docs/private.md describes it; gives its header and its files."""
    cipher = HKDF(SHA256(), 32, None, b"liftlog 1 encryption").derive(bytes.fromhex(key))
    plain = AESGCM(cipher).decrypt(encrypted(page)[:12], encrypted(page)[12:], None)
    line, _, rest = zlib.decompress(plain[4 : 4 + int.from_bytes(plain[:4])]).partition(b"\n")
    header, files = json.loads(line), {}
    for name, _, length in header["files"]:
        files[name], rest = rest[:length], rest[length:]
    return header, files
