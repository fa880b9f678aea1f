"""Finding and opening files: in folders, in archives, and compressed."""

import io
import lzma
import os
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

from xopen import xopen

from lorelab.data.datasets import MEMBER, parse_location, suffix_of
from lorelab.data.readers.limits import MAX_NESTING, MAX_RATIO, MAX_WHOLE, Metered, most_unpacked
from lorelab.errors import LorelabError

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
        """Refuse a bomb. `packed` is the bytes that gave `size`; by default the whole file's."""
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
        """Decompress. Going by what has been read of `file`, a bomb is refused at its start."""
        stream = stream if hasattr(stream, "peek") else io.BufferedReader(stream)
        # Without a name xopen goes by the first bytes: browsers unpack files and leave their names.
        nameless: Any = Metered(stream)
        plain = xopen(nameless, "rb", threads=0)
        if plain is nameless and isinstance(getattr(stream, "raw", None), io.FileIO):
            return stream
        return io.BufferedReader(
            Metered(plain, lambda size: self.check_unpacked(size, file.tell())), 1 << 16
        )

    @contextmanager
    def open(self) -> Iterator[Any]:
        """Return the decompressed bytes, as a stream."""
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
    """Yield the file at `location`, or all files of the folder or archive there."""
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
    """Return the file at `location`, which may be the only one in an archive."""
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
    """Return each file of an archive as (name, size, stream)."""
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
    """Turn a password, a version or compression that Python lacks, or a damaged header into a
    fault."""
    try:
        yield
    except (RuntimeError, ValueError, OverflowError) as error:
        raise source.fault(None, f"cannot be opened ({error}). Unpack it.") from None
