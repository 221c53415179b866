"""What a GitHub remote says about its Pages site."""

import re

DOMAIN_FILE = "CNAME"  # where GitHub's settings write a custom domain, on the branch
_REMOTE = re.compile(
    r"(?:[a-z+]+://)?(?:[^@/]+@)?(?:www\.|ssh\.)?github\.com(?::\d+/|[:/])"
    r"(?P<owner>[\w-]+)/(?P<name>[\w.-]+?)(?:\.git)?/?",
    re.IGNORECASE,
)


def repository_url(remote: str) -> str | None:
    found = _REMOTE.fullmatch(remote)
    return f"https://github.com/{found['owner']}/{found['name']}" if found else None


def pages_url(remote: str) -> str | None:
    """The Pages address: a folder of the owner's domain, or its root for OWNER.github.io."""
    if not (found := _REMOTE.fullmatch(remote)):
        return None
    host = f"{found['owner'].lower()}.github.io"
    return f"https://{host}/" + ("" if found["name"].lower() == host else f"{found['name']}/")


def domain_url(text: str) -> str | None:
    """The address that the text of a DOMAIN_FILE gives, if any."""
    return next((f"https://{domain}/" for domain in text.split()), None)
