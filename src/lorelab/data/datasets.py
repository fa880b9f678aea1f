"""Where a data set lies and how to read it: a `data:` entry of a config, or of the catalogue."""

import codecs
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from lorelab.pipeline.settings import Count, CountOrZero, Settings, as_list

SPLITS = ("train", "valid", "test")
MEMBER = "::"
COMPRESSED = re.compile(r"(\.(gz|xz|bz2|zst))+$")

Kind = Literal["parallel", "text", "tagging", "classification", "pairs"]
Format = Literal[
    "text", "table", "xlsx", "json", "parquet", "anki", "xml", "sgml", "po", "mo",
    "conll", "conllu", "webanno", "fasttext",
]  # fmt: skip
# These are part of fingerprints. Other formats are told in `readers/formats.py`.
FORMATS: dict[str, Format] = {
    ".csv": "table",
    ".tsv": "table",
    ".tab": "table",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
    ".json": "json",
    ".jsonl": "json",
    ".ndjson": "json",
    ".xml": "xml",
    ".tmx": "xml",
    ".sgm": "sgml",
    ".sgml": "sgml",
    ".po": "po",
    ".mo": "mo",
    ".conll": "conll",
    ".conllu": "conllu",
}


def suffix_of(name: str) -> str:
    """Return the suffix that tells the format: `.tsv` for `Pairs.TSV.gz`."""
    return Path(COMPRESSED.sub("", name.lower())).suffix


def parse_location(location: str) -> tuple[Path, tuple[str, ...]]:
    """Split `a.zip::b.txt` as the file on disk and the members that lead into it."""
    path, *members = location.split(MEMBER)
    return Path(path).expanduser(), tuple(members)


def as_parts(value: Any) -> Any:
    """Bring the three spellings of a parallel split to the longest: a list of lists."""
    value = as_list(value)
    if any(isinstance(part, list | tuple) for part in value):
        return [as_list(part) for part in value]
    return [value]


def check_part(part: tuple[str, ...]) -> tuple[str, ...]:
    if len(part) not in (1, 2):
        raise ValueError(
            f"{len(part)} files cannot be aligned; give one file of pairs, two aligned files, "
            "or a list of such lists: [[a.en, a.ga], [b.tsv]]"
        )
    return part


def parse_header(value: Any) -> Any:
    return {"true": 1, "yes": 1, "false": 0, "no": 0}.get(str(value).lower(), value)


Location = Annotated[
    str, Field(min_length=1), BeforeValidator(lambda v: str(v) if isinstance(v, Path) else v)
]
Files = Annotated[tuple[Location, ...], Field(min_length=1), BeforeValidator(as_list)]
Part = Annotated[tuple[Location, ...], AfterValidator(check_part)]
Parts = Annotated[tuple[Part, ...], BeforeValidator(as_parts)]


class Download(Settings):
    """One file to fetch."""

    url: str | None = Field(None, pattern=r"^https?://")
    """Its web address."""
    wheel: str | None = Field(None, pattern=r"^\w[\w.-]*==\w[\w.!+]*$")
    """A Python wheel, as `name==version`. pip fetches it; nothing is installed."""
    sha256: str | None = Field(None, pattern=r"^[0-9a-fA-F]{64}$")
    """Its checksum. Without one, the first download's is recorded and enforced afterwards."""
    git_blob: str | None = Field(None, pattern=r"^[0-9a-f]{40}$")
    """What `git hash-object` prints for it, where that is known and its sha256 is not."""
    size: Count | None = None
    """Its size in bytes, which speeds up the search of a large mirror."""

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if (self.url is None) == (self.wheel is None):
            raise ValueError("give either url or wheel")
        return self


class Data(Settings):
    """What all kinds of data set share."""

    files: dict[str, Download] = Field(default={})
    """Files to download, by name. With these, the paths of the splits are these names."""
    access: str = ""
    """For a set that cannot be downloaded: how to get it. Its splits then name files in
    `results/downloads/<data set>/`. Until they are there, all runs that need it are left out."""
    licence: str = ""
    """The terms of use, for reports and model cards."""
    citation: str = ""
    """A plain-text reference that credits the makers."""
    format: Format | None = None
    """The format of the files. By default their names and first lines tell."""
    encoding: str | None = None
    """The text encoding, such as `cp1251`. UTF-8 and UTF-16 are known; others are guessed."""
    delimiter: str | None = None
    """The character between cells, `tab`, or three bars. By default the first rows tell."""
    quoted: bool | None = None
    """Whether a table wraps cells in quotes as CSV does. By default the whole file tells."""
    header: Annotated[CountOrZero, BeforeValidator(parse_header)] | None = None
    """The line of a table that names its columns, or 0 for none. By default it is looked for."""
    sheet: str | None = None
    """The sheet to read, where a workbook has several."""
    unescape: bool | None = None
    """Whether to decode entities such as `&quot;`. By default yes, if a file escapes throughout."""

    @field_validator("files")
    @classmethod
    def _plain_names(cls, files: dict[str, Download]) -> dict[str, Download]:
        for name in files:
            if not re.fullmatch(r"\w[^/\\:]*", name) or name in ("run.json", "checksums.json"):
                raise ValueError(f"{name!r} cannot name a download; use a plain name: train.txt")
        return files

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str | None) -> str | None:
        if encoding is None:
            return None
        try:
            "a".encode(encoding)
        except LookupError:
            raise ValueError(f"{encoding!r} is not an encoding; try utf-8 or cp1252") from None
        return codecs.lookup(encoding).name

    @field_validator("delimiter")
    @classmethod
    def _one_character(cls, delimiter: str | None) -> str | None:
        if delimiter in ("tab", "\\t"):
            return "\t"
        if (
            delimiter is not None
            and delimiter != "|||"
            and (len(delimiter) != 1 or delimiter in '"\r\n')
        ):
            raise ValueError(f"{delimiter!r} is not a delimiter; write one character, or tab")
        return delimiter

    @model_validator(mode="after")
    def _splits_name_downloads(self) -> Self:
        if self.files and self.access:
            raise ValueError("give either files or access")
        for split, path in self.paths() if self.files else []:
            if path.name not in self.files:
                raise ValueError(f"{split} names {path}, which is not among files; add it there")
        return self

    def located(self, folder: Path) -> Self:
        """Return a copy whose splits lie under `folder`."""

        def move(location: str) -> str:
            path, members = parse_location(location)
            return MEMBER.join([str(folder / path), *members])

        return self.model_copy(update={k: _each(v, move) for k, v in self._splits().items()})

    def paths(self) -> list[tuple[str, Path]]:
        """Return each split's files and folders on disk, in the order in which they are read."""
        return [
            (split, parse_location(location)[0])
            for split, parts in self._splits().items()
            for part in parts
            for location in as_list(part)
        ]

    def reading(self) -> dict[str, Any]:
        """Return all that decides the records, but for the content of the files."""

        def shape(location: str) -> str:
            # Of a file's own name only the format that it implies matters.
            path, members = parse_location(location)
            return MEMBER.join([FORMATS.get(suffix_of(path.name), "file"), *members])

        beside = {"files", "access", "licence", "citation", *SPLITS}
        settings = self.model_dump(mode="json", exclude_defaults=True, exclude=beside)
        return settings | {k: _each(v, shape, list) for k, v in self._splits().items()}

    def _splits(self) -> dict[str, Any]:
        return {split: value for split in SPLITS if (value := getattr(self, split, None))}


def _each(value: Any, change: Any, container: Any = tuple) -> Any:
    """Apply `change` to every location of a split, keeping the nesting."""
    if isinstance(value, str):
        return change(value)
    return container(_each(item, change, container) for item in value)


class ParallelData(Data):
    """Sentences and their translations."""

    kind: Literal["parallel"]
    """Marks sentence pairs."""
    languages: tuple[str, str]
    """The codes of the source and the target language."""
    train: Parts
    """One file of pairs, two aligned files in the order of `languages`, or a list of such lists.
    A member of an archive is written `archive.tgz::folder/member`."""
    valid: Parts | None = None
    """Validation pairs, written like `train`."""
    test: Parts | None = None
    """Test pairs, written like `train`."""
    columns: tuple[str, str] | None = None
    """The source and the target column of a table: names, or numbers counted from 1."""

    @field_validator("languages")
    @classmethod
    def _two_languages(cls, languages: tuple[str, str]) -> tuple[str, str]:
        if not all(languages) or languages[0].lower() == languages[1].lower():
            raise ValueError("give two different codes, such as [en, ga]")
        return languages


class TextData(Data):
    """Running text in one language."""

    kind: Literal["text"]
    """Marks running text."""
    train: Files
    """A file, a folder, an archive, or a list of them."""
    column: str | None = None
    """The column of a table that holds the text: a name, or a number counted from 1."""
    documents: Literal["auto", "blank_lines", "rows", "files", "none"] = "auto"
    """What ends a document: a blank line, each row or line, each file, or nothing. `auto` takes
    a table's rows, a folder's short files, and otherwise blank lines where there are any."""
    lines: Literal["sentences", "paragraphs"] = "sentences"
    """What a line holds. Paragraphs are split into sentences."""


class Qnli(Settings):
    """How questions with marked answers (SQuAD, TyDi QA) become labelled pairs."""

    unit: Literal["sentence", "paragraph"] = "sentence"
    """The text that a question is paired with."""
    seed: CountOrZero = 1
    """Seeds the choice of texts that do not answer the question."""
    language: str | None = None
    """The language to take from TyDi QA's mixed files, as they spell it: `swahili`."""


class TaskData(Data):
    """Labelled examples."""

    kind: Literal["tagging", "classification", "pairs"]
    """A tag for each word, a label for a text, or a label for two texts."""
    train: Files
    """A file, or a list of files."""
    valid: Files | None = None
    """Validation examples, written like `train`."""
    test: Files | None = None
    """Test examples, written like `train`."""
    text_column: str | None = None
    """The column of the text or the words: a name, or a number counted from 1."""
    text_b_column: str | None = None
    """The column of a pair's second text."""
    label_column: str | None = None
    """The column of the label or the tags."""
    rename_labels: dict[str, str] = Field(default={})
    """New names for labels or tags, such as `{0: negative, 1: positive}`."""
    drop_labels: Annotated[tuple[str, ...], BeforeValidator(as_list)] = ()
    """Labels, as the file spells them, whose examples are left out."""
    entities: bool | None = None
    """Whether tags without `B-` and `I-` mark entities. By default yes, if `O` is a common tag."""
    qnli: Qnli = Qnli()
    """For `pairs` in SQuAD format: how to build them."""

    @model_validator(mode="after")
    def _settings_fit_kind(self) -> Self:
        if self.kind != "pairs" and (self.text_b_column or self.qnli != Qnli()):
            raise ValueError("text_b_column and qnli need kind: pairs")
        if self.kind == "tagging" and self.drop_labels:
            raise ValueError("drop_labels does not apply to tagging; rename the tags to O instead")
        return self


DataSet = Annotated[ParallelData | TextData | TaskData, Field(discriminator="kind")]
