"""Where the console can be reached, and the token that it needs beyond loopback."""

import ipaddress
import secrets
import socket
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from coview_shared.addresses import local_address
from coview_shared.errors import InputError
from coview_shared.private import write_private
from coview_shared.settings import AggregatorSettings
from coview_shared.tables import read_text

TOKEN_FILE = "token"


@dataclass(frozen=True)
class Access:
    url: str  # for programs on this machine
    public_url: str
    names: tuple[str, ...]
    token: str | None

    @classmethod
    def of(cls, settings: AggregatorSettings, port: int, home: Path) -> Self:
        address, name = ipaddress.ip_address(settings.http_host), socket.gethostname()
        url = f"http://{local_address(settings.http_host)}:{port}"
        if address.is_loopback and not settings.http_names:
            return cls(url, url, (), None)
        names = (*settings.http_names, name, f"{name}.local")
        return cls(
            url, f"http://{names[0]}:{port}" if address.is_unspecified else url, names, _token(home)
        )


def _token(home: Path) -> str:
    if not (file := home / TOKEN_FILE).exists():
        write_private(file, secrets.token_urlsafe(24) + "\n")
    token = read_text(file).strip()
    if len(token) < 16 or not (
        token.isascii() and token.replace("-", "").replace("_", "").isalnum()
    ):
        raise InputError(
            f"{file}: a token needs 16 or more letters, digits, _ or -. Delete it for a new one."
        )
    return token
