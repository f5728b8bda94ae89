"""Reads a job shop from JSON that names its parts."""

import json
import re
from typing import Any

from problems import files
from problems.files import FileError, quoted
from problems.jobshop import layouts

# The first line of the JSON, which may be assigned to a name, as in "shop = {".
START = re.compile(r'^(?:[\w ]+=)?[ \t]*(?=[\[{][\s\[{]*(?<=\{)\s*")', re.MULTILINE)
# Comments and trailing commas, which people add when they edit JSON by hand.
BEYOND_JSON = re.compile(
    r'(?:^|[ \t])(?:#|//)[^"\n]*$|,(?=\s*(?:(?:#|//).*\s*)?[\]}])', re.MULTILINE
)
JOBS = re.compile(r"jobs(data)?")
STEPS = re.compile(r"steps|operations|ops|tasks")
OPTIONS = re.compile(r"options|alternatives|modes")
MACHINE = re.compile(r"machine(id)?|machines(matrix)?")
DURATION = re.compile(r"(duration|(processing)?time)s?(matrix)?|processing")
REMARK = re.compile(r"(job|step|operation|op|task)?(id|name)?|description|comment|meta(data)?")
FORM = 'a shop in JSON is {"jobs": [[{"machine": 0, "duration": 3}, ...], ...]}'


def parse(text: str) -> list[list[Any]]:
    """The text is one in which `START` finds the shop. What stands above that is a title."""
    title, source = START.split(text, maxsplit=1)
    for number, line in files.lines(title):
        files.skip_title(line.partition("#")[0], number)
    try:
        shop = json.loads("\n" * title.count("\n") + BEYOND_JSON.sub("", source))
    except json.JSONDecodeError as error:
        raise FileError(f"this JSON is broken: {error.msg}", error.lineno) from None
    except (RecursionError, ValueError):
        raise FileError(f"this JSON is too deep, or has too long a number; {FORM}") from None
    jobs = [[_options(step) for step in _steps(job)] for job in _jobs(shop)]
    if len(jobs) > layouts.MOST_JOBS:
        raise FileError(f"{len(jobs):,} jobs are more than the limit of {layouts.MOST_JOBS:,}")
    # Parsed JSON has no line numbers. A FileError does not print the line number 0.
    found = layouts.choices(jobs, [0] * len(jobs), layouts.MOST_STEPS)
    is_flexible = any(len(step) > 1 for job in found for step in job)
    return found if is_flexible else [[step[0] for step in job] for job in found]


def _jobs(shop: Any) -> list[Any]:
    if not isinstance(shop, dict):
        return _listed(shop)
    # Single values, such as the number of machines or the optimum, only describe the shop.
    parts = {
        key: value
        for key, value in shop.items()
        if isinstance(value, list | dict) or (value and layouts.FURTHER_RULE.search(key))
    }
    if _key(parts, JOBS):
        machines = _key(parts, MACHINE)  # a list of names, which is not needed
        return _listed(*_values({k: v for k, v in parts.items() if k != machines}, JOBS))
    if len(parts) == 1 and not _key(parts, MACHINE) and not _key(parts, DURATION):
        return _jobs(*parts.values())
    return [_zipped(*job) for job in _zipped(*_values(parts, MACHINE, DURATION))]


def _steps(job: Any) -> list[Any]:
    return _listed(*_values(job, STEPS)) if isinstance(job, dict) else _listed(job)


def _options(step: Any) -> list[str]:
    """The step's machines and durations in turn."""
    if isinstance(step, dict) and _key(step, OPTIONS):
        [step] = _values(step, OPTIONS)
    is_choice = isinstance(step, list) and all(isinstance(way, list | dict) for way in step)
    fields: list[str] = []
    for way in _listed(step) if is_choice else [step]:
        pair = _values(way, MACHINE, DURATION) if isinstance(way, dict) else _listed(way)
        if len(pair) != 2:
            raise FileError(f"expected [machine, duration], not {quoted(json.dumps(way))}")
        fields += map(str, pair)
    return fields


def _values(parts: dict[str, Any], *names: re.Pattern[str]) -> list[Any]:
    """What stands under each name. Any other key might change the shop, so it is refused."""
    keys = [_key(parts, name) for name in names]
    for key in (key for key in parts if key not in keys and not REMARK.fullmatch(_plain(key))):
        if not all(keys):
            raise FileError(f"the key {quoted(key)} is unknown; {FORM}")
        raise layouts.unsupported(key, None)
    if not all(keys):
        raise FileError(f"a key is missing from {quoted(json.dumps(parts))}; {FORM}")
    return [parts[key] for key in keys]


def _key(parts: dict[str, Any], name: re.Pattern[str]) -> str:
    return next((key for key in parts if name.fullmatch(_plain(key))), "")


def _plain(key: str) -> str:
    return re.sub(r"[-_ ]", "", key.lower())


def _listed(value: Any) -> list[Any]:
    if not isinstance(value, list) or not value:
        raise FileError(f"expected a list with items, not {quoted(json.dumps(value))}; {FORM}")
    return value


def _zipped(machines: Any, durations: Any) -> list[list[Any]]:
    if len(_listed(machines)) != len(_listed(durations)):
        raise FileError("the tables of machines and of durations differ in shape")
    return [list(pair) for pair in zip(machines, durations, strict=True)]
