"""Finding and opening files: in folders, in archives, and compressed."""

import bz2
import gzip
import io
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from lorelab.data.readers.limits import MAX_NESTING, MAX_RATIO, MAX_WHOLE, Metered, most_unpacked
from lorelab.errors import LorelabError
from lorelab.experiment.datasets import MEMBER, parse_location, suffix_of

ARCHIVES = (".zip", ".whl", ".tar", ".tgz", ".tbz2", ".txz")
SMALL_MEMBER = 1 << 24
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)


@dataclass(frozen=True)
class Source:
    """A file on disk, or a member of an archive. It can be opened any number of times."""

    path: Path
    members: tuple[str, ...] = ()
    content: bytes | None = field(default=None, repr=False)

    def __str__(self) -> str:
        return MEMBER.join([str(self.path), *self.members])

    @property
    def name(self) -> str:
        return Path(self.members[-1]).name if self.members else self.path.name

    def fault(self, line: int | None, message: str) -> LorelabError:
        message = " ".join(message.splitlines())
        return LorelabError(f"{self}, line {line}: {message}" if line else f"{self}: {message}")

    def check_unpacked(self, size: int, packed: int | None = None) -> None:
        """`packed` is the bytes that gave `size`; by default the whole file's."""
        if packed is None:
            packed = self.path.stat().st_size if self.path.is_file() else len(self.content or b"")
        if size > most_unpacked(packed):
            raise self.fault(
                None,
                f"unpacks to over {MAX_RATIO} times its size, which no real text does. "
                "If you trust it, unpack it yourself.",
            )

    def check_whole(self, size: int) -> None:
        if size > MAX_WHOLE:
            cause = f"is over {MAX_WHOLE // 10**6:,} MB, and this format is held in memory"
            raise self.fault(None, f"{cause}. Split it, or save it as TSV or JSON lines.")

    def whole(self, stream: Any) -> bytes:
        return io.BufferedReader(Metered(stream, self.check_whole)).read()

    def _plain(self, stream: Any, file: Any) -> Any:
        """Going by what has been read of `file` so far, a bomb is refused at its start."""
        plain = _decompressed(stream)
        if plain is stream and isinstance(getattr(stream, "raw", None), io.FileIO):
            return plain
        return io.BufferedReader(
            Metered(plain, lambda size: self.check_unpacked(size, file.tell())), 1 << 16
        )

    @contextmanager
    def open(self) -> Iterator[Any]:
        """The decompressed bytes, as a stream."""
        try:
            with ExitStack() as stack:
                if self.content is not None:
                    file: Any = io.BytesIO(self.content)
                    yield self._plain(file, file)
                    return
                file = stack.enter_context(self.path.open("rb"))
                stream = self._plain(file, file)
                for member in self.members:
                    stream = self._plain(self._member(stream, member, stack), file)
                yield stream
        except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
            raise self.fault(None, f"{error.strerror}. Check the path.") from None
        except DAMAGE as error:
            raise self.fault(None, f"is damaged or cut short ({error}). Get it again.") from None

    def _member(self, stream: Any, wanted: str, stack: ExitStack) -> Any:
        names = []
        for name, _, member in stack.enter_context(closing(_entries(stream, self))):
            if name == wanted.removeprefix("./"):
                return member
            names.append(name)
        raise self.fault(None, f"the archive has no {wanted}. It holds {listing(names)}.")


def listing(names: list[str]) -> str:
    return ", ".join(map(repr, names[:8])) + (", ..." if len(names) > 8 else "") or "nothing"


def files_in(location: str, tally: Counter[str]) -> Iterator[Source]:
    """The file at `location`, or all files of the folder or archive there."""
    path, members = parse_location(location)
    if members or not path.is_dir():
        yield from _unpacked(Source(path, members), tally)
        return

    def refuse(error: OSError) -> None:
        raise LorelabError(f"{error.filename}: {error.strerror}. Make the folder readable.")

    found = []
    for folder, folders, names in os.walk(path, onerror=refuse):
        for link in (Path(folder, name) for name in folders):
            if link.is_symlink() and not _is_hidden(link.relative_to(path)):
                raise LorelabError(f"{link} is a link to a folder. List its target in train.")
        found += [Path(folder, name) for name in names]
    for file in sorted(found):
        if _is_hidden(file.relative_to(path)):
            tally["hidden files skipped"] += 1
        else:
            yield from _unpacked(Source(file), tally)


def one_file(location: str, tally: Counter[str]) -> Source:
    """The file at `location`, which may be the only one in an archive."""
    found = list(islice(files_in(location, tally), 9))
    if len(found) != 1:
        names = [source.members[-1] if source.members else source.name for source in found]
        raise LorelabError(
            f"{location} holds {listing(names)}, and one file is needed. "
            f"Name it; a member of an archive is written archive.zip{MEMBER}member."
        )
    return found[0]


def _is_hidden(path: Path) -> bool:
    clutter = ("__MACOSX", "Thumbs.db", "desktop.ini")
    return any(part.startswith((".", "~$")) or part in clutter for part in path.parts)


def _unpacked(source: Source, tally: Counter[str]) -> Iterator[Source]:
    if source.members and source.members[-1].endswith("/"):
        archive, prefix = Source(source.path, source.members[:-1]), source.members[-1]
    elif suffix_of(source.name) in ARCHIVES:
        archive, prefix = source, ""
    else:
        yield source
        return
    if len(archive.members) >= MAX_NESTING:
        raise source.fault(None, f"archives are nested more than {MAX_NESTING} deep. Unpack it.")
    with archive.open() as stream:
        for name, size, member in _entries(stream, archive):
            if not name.startswith(prefix):
                continue
            if _is_hidden(Path(name)):
                tally["hidden files skipped"] += 1
                continue
            # Finding a member again means reading a tar from its start, so small ones are kept.
            content = member.read() if size <= SMALL_MEMBER else None
            yield from _unpacked(Source(archive.path, (*archive.members, name), content), tally)


def _entries(stream: Any, source: Source) -> Any:
    """Each file of an archive as (name, size, stream)."""
    if not stream.peek(2).startswith(b"PK"):
        with tarfile.open(fileobj=stream, mode="r|") as tar:
            for entry in tar:
                if entry.isfile():
                    yield entry.name.removeprefix("./"), entry.size, tar.extractfile(entry)
        return
    if not isinstance(getattr(stream, "raw", None), io.FileIO):
        # A zip is read from its end, and this one cannot seek.
        stream = io.BytesIO(source.whole(stream))
    with _zip_faults(source):
        archive = zipfile.ZipFile(stream)
    with archive:
        source.check_unpacked(sum(info.file_size for info in archive.infolist()))
        for info in sorted(archive.infolist(), key=lambda info: info.filename):
            if info.filename.endswith("/"):
                continue
            with _zip_faults(source):
                member = archive.open(info)
            with member:
                yield info.filename.removeprefix("./"), info.file_size, member


@contextmanager
def _zip_faults(source: Source) -> Iterator[None]:
    """A password, a version or compression that Python lacks, or a damaged header."""
    try:
        yield
    except (RuntimeError, ValueError, OverflowError) as error:
        raise source.fault(None, f"cannot be opened ({error}). Unpack it.") from None


def _decompressed(stream: Any) -> Any:
    """Go by the first bytes, since browsers unpack files and leave their names."""
    stream = stream if hasattr(stream, "peek") else io.BufferedReader(stream)
    start = stream.peek(10)
    if start.startswith(b"\x1f\x8b"):
        return gzip.GzipFile(fileobj=stream, mode="rb")
    if start.startswith(b"\xfd7zXZ\0"):
        return lzma.LZMAFile(stream)
    if re.match(rb"BZh\d(1AY&SY|\x17rE8P\x90)", start):
        return bz2.BZ2File(stream)
    if re.match(rb"\(\xb5/\xfd|[P-_]\*M\x18", start):
        return io.BufferedReader(_Zstandard(stream))
    return stream


class _Zstandard(io.RawIOBase):
    """zstandard's own stream reader takes a file that is cut short for a complete one."""

    def __init__(self, stream: Any) -> None:
        self.chunks = self._decompress(stream)
        self.rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self.rest = self.rest or memoryview(next(filter(None, self.chunks), b""))
        size = min(len(buffer), len(self.rest))
        buffer[:size], self.rest = self.rest[:size], self.rest[size:]
        return size

    @staticmethod
    def _decompress(stream: Any) -> Iterator[bytes]:
        import zstandard

        data = stream.read(1 << 13)
        while data:
            frame = zstandard.ZstdDecompressor(max_window_size=1 << 31).decompressobj()
            while not frame.eof:
                if not data:
                    raise EOFError("it ends inside a zstd frame")
                try:
                    yield frame.decompress(data)
                except zstandard.ZstdError as error:
                    raise OSError(error) from None
                data = (frame.unused_data if frame.eof else b"") or stream.read(1 << 13)
