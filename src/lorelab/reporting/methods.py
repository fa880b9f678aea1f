"""The wording that the studies' accounts of their methods share."""

from pydantic import BaseModel

TESTS = (
    "Differences from a baseline were tested two-sidedly, with a variance from 1,000 paired "
    "bootstrap resamples of the test items (Koehn 2004) and from the seeds, against Student's t "
    "with Satterthwaite's degrees of freedom, and with Holm's correction."
)


def departures(
    reference: str, parts: dict[str, BaseModel], notes: list[str], ignored: set[str] | None = None
) -> str:
    """List the settings that differ from their defaults, which are the papers' values."""
    for name, part in parts.items():
        values = part.model_dump(mode="json", exclude_defaults=True, exclude=ignored)
        if values:
            notes.append(f"{name} has " + ", ".join(f"{k} {shown(v)}" for k, v in values.items()))
    differences = f" It departs from {reference} thus: {'; '.join(notes)}." if notes else ""
    return f"This is not the paper's experiment.{differences}"


def shown(value: object) -> str:
    return str(value).replace("'", "").lower() if value is not None else "none"


def listed(names: list[str]) -> str:
    *others, last = dict.fromkeys(names)
    return f"{', '.join(others)} and {last}" if others else last
