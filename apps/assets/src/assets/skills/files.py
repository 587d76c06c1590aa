"""What a skill's files must be, wherever they come from."""

import os
import re
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import yaml

MOST_FILES = 500
MOST_BYTES = 20 * 2**20

_NAME = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
_FRONT_MATTER = re.compile(r"---[ \t]*\r?\n(.*?)^---[ \t]*\r?$", re.DOTALL | re.MULTILINE)
_UNPORTABLE = re.compile(r'[\\:*?"<>|]|[. ]$')
_DEVICE = re.compile(r"(?i)(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[1-9¹²³]) *(\.|$)")
_LONGEST_PATH = 200


class Unsound(Exception):
    """The files are no skill. Each side raises it again as its own `invalid_skill`."""


class File(NamedTuple):
    content: bytes
    executable: bool = False


Files = Mapping[str, File]


class Heading(NamedTuple):
    name: str
    description: str


def read_folder(folder: Path) -> Files:
    """A folder's files, but for hidden ones and what Python and macOS leave behind."""
    files: dict[str, File] = {}
    size = 0
    try:
        for path in _walk(folder):
            size += path.stat().st_size
            check_size(len(files) + 1, size)
            executable = bool(path.stat().st_mode & 0o100)
            files[path.relative_to(folder).as_posix()] = File(path.read_bytes(), executable)
    except OSError as error:
        raise Unsound(f"Cannot read {error.filename}: {error.strerror}.") from None

    check_paths(list(files))
    return files


def check_size(count: int, size: int) -> None:
    if count > MOST_FILES or size > MOST_BYTES:
        raise Unsound(f"A skill has at most {MOST_FILES} files, and {MOST_BYTES} bytes in all.")


def check_paths(paths: list[str]) -> None:
    """Refuse a path that could leave the folder, or meet another, on any common file system."""
    for path in paths:
        if len(path.encode(errors="replace")) > _LONGEST_PATH:
            raise Unsound(f"The path {path!r:.80} is longer than {_LONGEST_PATH} bytes.")
        if remedy := next(filter(None, map(_remedy, path.split("/"))), None):
            raise Unsound(f"The path {path!r} is not a plain one inside the skill. {remedy}")

    folded = [PurePosixPath(unicodedata.normalize("NFC", path).casefold()) for path in paths]
    taken = {parent for path in folded for parent in path.parents}
    for path, own in zip(paths, folded, strict=True):
        if own in taken:
            raise Unsound(f"The path {path!r} is also another file's or folder's.")
        taken.add(own)


def heading(files: Files) -> Heading:
    """The name and description in SKILL.md's front matter."""
    if "SKILL.md" not in files:
        inner = [path.rpartition("/")[0] for path in files if path.endswith("/SKILL.md")]
        remedy = "Add one."
        if inner:
            remedy = f"Give what is inside {min(inner, key=len)!r}, without the folder around it."
        raise Unsound(f"There is no SKILL.md at the top of the skill. {remedy}")

    try:
        found = _FRONT_MATTER.match(files["SKILL.md"].content.decode("utf-8-sig"))
        fields = found and yaml.load(found[1], yaml.BaseLoader)
    except UnicodeDecodeError:
        raise Unsound("SKILL.md is not UTF-8 text. Save it as UTF-8.") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise Unsound(f"The front matter of SKILL.md is not YAML: {error}") from None
    if not isinstance(fields, dict):
        raise Unsound("SKILL.md must start with `name` and `description`, between lines of `---`.")

    name, description = fields.get("name"), fields.get("description")
    if not isinstance(name, str) or len(name) > 64 or not _NAME.fullmatch(name):
        raise Unsound("SKILL.md needs a `name` of up to 64 small letters, digits and hyphens.")
    if not isinstance(description, str) or not 0 < len(description.strip()) <= 1024:
        raise Unsound("SKILL.md needs a `description` of up to 1024 characters.")
    return Heading(name, description.strip())


def _walk(folder: Path) -> Iterator[Path]:
    for name in sorted(os.listdir(folder)):
        path = folder / name
        if _is_left_out(name):
            continue
        if path.is_symlink() or not (path.is_dir() or path.is_file()):
            raise Unsound(f"{path} is a link or a special file. A skill holds only plain files.")
        yield from _walk(path) if path.is_dir() else [path]


def _is_left_out(name: str) -> bool:
    return name.startswith(".") or name in ("__pycache__", "__MACOSX")


def _remedy(name: str) -> str | None:
    """What to do about one step of a path, unless it is plain."""
    if name in ("", ".", "..") or "\\" in name:
        return "Write paths as in `scripts/run.sh`, or let `assets skill publish FOLDER` pack it."
    if _is_left_out(name):
        return f"Leave {name!r} out, as `assets skill publish FOLDER` does."
    if not name.isprintable() or _UNPORTABLE.search(name) or _DEVICE.match(name):
        return f"Rename {name!r}, which some file systems cannot hold."
    return None
