"""HTTP that expects trouble: cut-off transfers, rate limits, and error pages that come with status 200."""

import hashlib
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt

from ditrain import __version__
from ditrain.errors import InputError
from ditrain.formats.streams import head, open_bytes

T = TypeVar("T")
Progress = Callable[[float, float], None]
"""Takes the work done and its total."""
_ATTEMPTS, _LONGEST_WAIT = 5, 600
FIRST_WAIT = 1.0
_WEB_PAGE = re.compile(r"<(?:!doctype html|html|head|body)", re.IGNORECASE)


class TransientError(Exception):
    def __init__(self, problem: str, wait: float = 0) -> None:
        super().__init__(problem)
        self.wait = wait


@dataclass
class Client:
    mirror: str | None = None
    """Takes the place of each address's scheme and host."""
    contact: str | None = None
    _http: httpx.Client = field(init=False)

    def __post_init__(self) -> None:
        agent = f"ditrain/{__version__}" + (f" ({self.contact})" if self.contact else "")
        headers = {b"User-Agent": agent.encode(), b"Accept-Encoding": b"identity"}
        self._http = httpx.Client(headers=headers, follow_redirects=True, timeout=60)

    def read(self, url: str, parse: Callable[[str], T], query: Mapping[str, str] | None = None) -> T:
        """`parse` raises TransientError for a reply that is not what was asked for."""
        url = self._address(url)
        return _tried(url, lambda: parse(_checked(self._http.get(url, params=query)).text))

    def download(self, url: str, target: Path, md5: str | None = None, progress: Progress = lambda *_: None) -> None:
        """The file appears only when it is sound; until then a hidden part is kept. Progress is in megabytes."""
        url, part = self._address(url), target.with_name(f".part.{target.name}")
        target.parent.mkdir(parents=True, exist_ok=True)

        def attempt() -> None:
            self._transfer(url, part, progress)
            if problem := _fault(part, md5):
                part.unlink()
                raise TransientError(problem)

        _tried(url, attempt)
        part.replace(target)
        _version_file(part).unlink()

    def _transfer(self, url: str, part: Path, progress: Progress) -> None:
        """A part is continued only if the server says that the file has not changed since."""
        known = _version_file(part).read_text() if part.exists() and _version_file(part).exists() else ""
        headers = {"Range": f"bytes={part.stat().st_size}-", "If-Range": known} if known else {}
        with self._http.stream("GET", url, headers=headers) as reply:
            if reply.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE:
                return
            continues = _checked(reply).status_code == httpx.codes.PARTIAL_CONTENT
            with part.open("ab" if continues else "wb") as file:
                _version_file(part).write_text(reply.headers.get("ETag") or reply.headers.get("Last-Modified", ""))
                length = reply.headers.get("Content-Length")
                total = file.tell() + int(length) if length else 0
                for block in reply.iter_raw():
                    file.write(block)
                    progress(file.tell() / 1e6, total / 1e6)

    def _address(self, url: str) -> str:
        return self.mirror.rstrip("/") + httpx.URL(url).path if self.mirror else url


def _version_file(part: Path) -> Path:
    return part.with_name(f"{part.name}.version")


def _checked(reply: httpx.Response) -> httpx.Response:
    problem = f"the server answered {reply.status_code} {reply.reason_phrase}"
    if reply.status_code == httpx.codes.TOO_MANY_REQUESTS or reply.is_server_error:
        wait = reply.headers.get("Retry-After", "")
        raise TransientError(problem, int(wait) if wait.isdecimal() else 0)
    if reply.is_error:
        raise InputError(f"Cannot fetch {reply.url}: {problem}. Try later, or download it in a browser.")
    return reply


def _fault(file: Path, md5: str | None) -> str | None:
    with suppress(InputError):
        if _WEB_PAGE.match(head(str(file))):
            return "the server sent a web page, such as an error or a CAPTCHA, in place of the file"
    with file.open("rb") as data:
        if not (magic := data.read(2)) or (file.suffix == ".gz" and magic != b"\x1f\x8b"):
            return "what the server sent is not the file, but perhaps an error or a CAPTCHA"
        data.seek(0)
        if md5:
            return None if hashlib.file_digest(data, "md5").hexdigest() == md5 else "its checksum is wrong"
    try:
        with open_bytes(str(file)) as stream:  # gzip has a checksum of its own
            while stream.read(1 << 24):
                pass
    except InputError:
        return "it arrived damaged"
    return None


def _tried(url: str, attempt: Callable[[], T]) -> T:
    def wait(state: RetryCallState) -> float:
        asked = getattr(state.outcome and state.outcome.exception(), "wait", 0)
        return float(min(_LONGEST_WAIT, max(asked, FIRST_WAIT * 2 ** (state.attempt_number - 1))))

    passing = (TransientError, httpx.TransportError)
    try:
        return Retrying(
            stop=stop_after_attempt(_ATTEMPTS), wait=wait, retry=retry_if_exception_type(passing), reraise=True
        )(attempt)
    except (TransientError, httpx.HTTPError) as error:
        raise InputError(
            f"Cannot fetch {url}: {error}. Run the same command later, or download it in a browser."
        ) from None
