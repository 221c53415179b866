"""The project's secret, from which every private link is derived. Light to import."""

import hashlib
import os
import re
import secrets
from contextlib import suppress
from pathlib import Path

from generator.definition.sources import read_text
from generator.problems import Problem, ProblemError

VARIABLE = "LIFTLOG_SECRET"
SECRET_FILE = ".liftlog-secret"
PRIVATE_FOLDER = "p/"  # on the site
SECRET_ID_FILE = f"{PRIVATE_FOLDER}secret-id.txt"
LINKS_FILE = ".liftlog-links"
_LINKS_TEXT = """\
# Private links have been made for this project. Commit this file: it holds no secret, and it stops
# liftlog from making a new secret, and so new links, where the real one is missing.
version: 1
secret-id: {}
"""
_GENERATE = 'python -c "import secrets; print(secrets.token_hex(32))"'
_SHORTEST = 32


def find_secret(root: Path) -> str | None:
    """Reads the secret from the environment or else its file, and refuses a weak one."""
    place, secret = VARIABLE, os.environ.get(VARIABLE, "").strip()
    if not secret:
        if not os.path.lexists(root / SECRET_FILE):
            return None
        place, secret = SECRET_FILE, read_text(root, SECRET_FILE).strip()
    if not _looks_random(secret):
        cause = f"This secret is weak. It must be {_SHORTEST} or more random hex or base64 digits."
        raise ProblemError(Problem(cause, f"Make one with: {_GENERATE}", file=place))
    return secret


def require_secret(root: Path, has_links: bool) -> str:
    """Finds the secret, or makes the first one. `has_links` says that an earlier one was used."""
    if not (secret := find_secret(root)):
        _refuse_a_new_secret(has_links or (root / LINKS_FILE).exists())
        _keep_out_of_git(root)
        with open(
            os.open(root / SECRET_FILE, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w"
        ) as file:
            file.write((secret := secrets.token_hex(32)) + "\n")
    elif (root / SECRET_FILE).exists():
        _keep_out_of_git(root)
    return secret


def record_links(root: Path, secret_id: str) -> tuple[str, ...]:
    """Notes that links were made with this secret, and warns if earlier ones had another."""
    earlier = read_text(root, LINKS_FILE) if (root / LINKS_FILE).exists() else ""
    if secret_id in earlier:
        return ()
    (root / LINKS_FILE).write_bytes(_LINKS_TEXT.format(secret_id).encode())
    if earlier:
        return ("This is not the secret last used here, so every private link differs.",)
    if (root / SECRET_FILE).exists():
        return (f"Private links depend on {SECRET_FILE}, which git ignores. Keep a copy of it.",)
    return ()


def secret_state(root: Path) -> str:
    """A one-way digest that changes with the secret, for the key of a cached build."""
    state = hashlib.sha256(os.fsencode(os.environ.get(VARIABLE, "")))
    with suppress(OSError):
        state.update((root / SECRET_FILE).read_bytes())
    return state.hexdigest()


def _looks_random(secret: str) -> bool:
    """Turns away words, phrases and repeated patterns. No test can prove that text is random."""
    digits = secret.replace("-", "")
    letters = [character for character in secret if character.isalpha()]
    capitals = sum(map(str.isupper, letters)) / max(len(letters), 1)
    is_code = re.fullmatch(r"[0-9a-fA-F]+", digits) or 0.15 < capitals < 0.85
    runs = {secret[at : at + 4] for at in range(len(secret) - 3)}
    is_varied = len(set(secret)) >= 8 and len(runs) >= _SHORTEST - 8
    return bool(re.fullmatch(rf"[!-~]{{{_SHORTEST},}}", secret) and is_code and is_varied)


def _refuse_a_new_secret(has_links: bool) -> None:
    """Stops where a new secret would break links, or be lost with the machine that made it."""
    if os.environ.get("GITHUB_ACTIONS"):
        cause = f"Private pages need the project's secret, and {VARIABLE} is not set here."
        remedy = (
            f"Save the text of your {SECRET_FILE} as the repository's Actions secret {VARIABLE}, "
            f"and give the build step `{VARIABLE}: ${{{{ secrets.{VARIABLE} }}}}` under `env`."
        )
    elif has_links:
        cause = "Private links were made with a secret that is missing. A new one would break them."
        remedy = (
            f"Restore {SECRET_FILE} or set {VARIABLE}. It is not in git, so ask whoever last "
            f"published. If it is lost for good, start again with: {_GENERATE} > {SECRET_FILE}"
        )
    elif VARIABLE in os.environ:
        cause, remedy = f"{VARIABLE} is empty.", "Set it to the project's secret, or unset it."
    else:
        return
    raise ProblemError(Problem(cause, remedy))


def _keep_out_of_git(root: Path) -> None:
    file = root / ".gitignore"
    rules = file.read_bytes() if file.exists() else b""
    if SECRET_FILE.encode() not in (rule.strip().lstrip(b"/") for rule in rules.splitlines()):
        with file.open("ab") as more:
            more.write(
                b"\n" * bool(rules) + f"# Opens every private page.\n/{SECRET_FILE}\n".encode()
            )
