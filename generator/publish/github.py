"""What a GitHub remote says about its Pages site."""

import re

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
