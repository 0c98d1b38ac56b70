"""Which certificate a camera may show."""

import base64
import re
import socket
import ssl
from pathlib import Path

from coview_shared.addresses import CameraAddress
from coview_shared.errors import InputError

CONNECT_TIMEOUT = 5.0  # seconds
_PEM = re.compile(rb"-----BEGIN CERTIFICATE-----(.*?)-----END", re.DOTALL)
_ANY_DATE = 0x200000  # OpenSSL's X509_V_FLAG_NO_CHECK_TIME
_LARGEST = 4 * 2**20  # bytes


class Trust:
    """The system's authorities, or else only the certificates in the view's file."""

    def __init__(self, address: CameraAddress, file: Path | None) -> None:
        self._address, self._known = address, _read(file) if file else []
        # The FFmpeg that comes with PyAV looks for the system's in a place that Debian lacks.
        authorities = file or ssl.get_default_verify_paths().cafile
        self.ffmpeg_options = {"tls_verify": "1"}
        if authorities:
            self.ffmpeg_options["ca_file"] = str(authorities)

    def context(self) -> ssl.SSLContext:
        """A camera's own certificate is known by its bytes, as its name and dates seldom fit."""
        context = _context()
        if not self._known:
            context.load_default_certs()
        elif (presented := self._presented()) in self._known:
            context.load_verify_locations(cadata=presented)
            context.check_hostname = False
            context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN | _ANY_DATE
        else:
            context.load_verify_locations(cadata=b"".join(self._known))
        return context

    def _presented(self) -> bytes | None:
        context, peer = _context(), self._address.peer
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        with (
            socket.create_connection(peer, CONNECT_TIMEOUT) as plain,
            context.wrap_socket(plain, server_hostname=peer[0]) as secure,
        ):
            return secure.getpeercert(binary_form=True)


def why_distrusted(error: ssl.SSLError) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return (
            f"its certificate is not trusted: {error.verify_message.rstrip('.')}. "
            "Save the camera's own certificate in a file, and set certificate=FILE."
        )
    cause = (error.reason or "it broke off").lower().replace("_", " ")
    return f"TLS failed: {cause}. Check that this port of the camera uses TLS 1.2 or later."


def _context() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.set_ciphers("DEFAULT")  # Python's own list lacks those that older cameras have
    return context


def _read(file: Path) -> list[bytes]:
    """PEM, or the one DER certificate that browsers and Windows save."""
    try:
        with file.open("rb") as opened:
            data = opened.read(_LARGEST)
        found = [base64.b64decode(text) for text in _PEM.findall(data)] or [data]
        _context().load_verify_locations(cadata=b"".join(found))
    except (ssl.SSLError, ValueError):
        raise InputError(f"{file}: not a certificate in PEM or DER form") from None
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from None
    return found
