"""Marks as waiting the documents that are new or may have changed."""

import os
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from corpus import formats, sitemaps
from corpus.locations import path_of
from corpus.problems import Refused
from corpus.rules import Source, every_source
from corpus.stages.run import Run

_SECONDS_IN_HOUR = 3600
_FORGET = "DELETE FROM documents WHERE source = ? AND url = ?"

# With no stamp it is read again once it can be, which clears the problem.
_DOUBT = "UPDATE documents SET problem = ?, stamp = NULL WHERE source = ? AND url = ?"
_UNSEEN = "Its folder cannot be read, so this may be out of date."
_MOST_SUFFIXES = 5


def discover(run: Run) -> None:
    sources = every_source(run.sql)
    for done, source in enumerate(sources):
        run.progress(done, len(sources), f"Discovering {source.name}")
        if source.kind == "folder":
            _discover_folder(run, source)
        elif source.kind == "website":
            _discover_website(run, source)


def enlist(run: Run, source: Source, urls: Iterable[str]) -> list[str]:
    """Add the URLs that a source does not have yet, as far as it has room, and give those."""
    added: list[str] = []
    for url in urls:
        key = [source.name, url]
        if run.sql.execute("SELECT 1 FROM documents WHERE source = ? AND url = ?", key).fetchone():
            continue
        if not run.make_room(source):
            break
        run.sql.execute("INSERT INTO documents (source, url) VALUES (?, ?)", key)
        added.append(url)

    run.counts["discovered"] += len(added)
    return added


def file_stamp(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def files_in(run: Run, folder: Path, unseen: list[str]) -> Iterator[Path]:
    """The files of our formats that are not hidden. `unseen` gets each unreadable folder."""

    def report(error: OSError) -> None:
        unseen.append(Path(error.filename).as_uri() + "/")
        run.report(unseen[-1], f"{error.strerror}.")

    own = run.store.folder.resolve()
    others: Counter[str] = Counter()
    for parent, folders, names in os.walk(folder, onerror=report):
        run.pulse()
        folders[:] = sorted(
            name for name in folders if not name.startswith(".") and Path(parent, name) != own
        )
        for path in (Path(parent, name) for name in sorted(names) if not name.startswith(".")):
            if formats.suffix_of(path.name):
                yield path
            else:
                others[path.suffix.lower() or "with no suffix"] += 1

    if others:
        counts = ", ".join(f"{n} {suffix}" for suffix, n in others.most_common(_MOST_SUFFIXES))
        run.ctx.note(f"{folder}: Files of other formats, passed over: {others.total()} ({counts}).")


def _discover_folder(run: Run, source: Source) -> None:
    unseen: list[str] = []
    files = files_in(run, path_of(source.location), unseen)
    found = {url: path for path in files if source.admits(url := path.as_uri())}

    known = run.sql.execute("SELECT url, stamp FROM documents WHERE source = ?", [source.name])
    changed, hidden, gone = [], [], []
    for url, stamp in known:
        if url in found and _differs(found[url], stamp):
            changed.append((source.name, url))
        elif url not in found and url.startswith(tuple(unseen)):  # Unmounted is not emptied.
            hidden.append((_UNSEEN, source.name, url))
        elif url not in found:
            gone.append((source.name, url))

    with run.sql:
        run.sql.executemany(_FORGET, gone)
        run.sql.executemany(_DOUBT, hidden)
        run.sql.executemany(
            "UPDATE documents SET waiting = 1 WHERE source = ? AND url = ?", changed
        )
        enlist(run, source, found)


def _differs(path: Path, stamp: str | None) -> bool:
    try:
        return file_stamp(path) != stamp
    except OSError:
        return True


def _discover_website(run: Run, source: Source) -> None:
    listed: dict[str, float] = {}
    refusal = None
    try:
        for url, changed_at in sitemaps.pages(run.web(source), run.report):
            if source.admits(url):
                listed[url] = changed_at
            if len(listed) > source.max_pages:
                break
    except Refused as problem:
        run.report(source.location, refusal := str(problem))
        run.left_alone.add(source.name)

    known = run.sql.execute("SELECT url FROM documents WHERE source = ?", [source.name])
    unwanted = [url for (url,) in known if url != source.location and not source.admits(url)]
    now = time.time()

    with run.sql:
        run.sql.executemany(_FORGET, [(source.name, url) for url in unwanted])
        enlist(run, source, [source.location, *listed])
        if refusal is not None:
            run.sql.execute(
                "UPDATE documents SET problem = ?, waiting = 1 WHERE source = ? AND url = ?",
                [refusal, source.name, source.location],
            )
        run.sql.execute(
            "UPDATE documents SET waiting = 1 WHERE source = ? AND checked_at <= ?",
            [source.name, now - source.refresh_hours * _SECONDS_IN_HOUR],
        )
        run.sql.executemany(
            "UPDATE documents SET waiting = 1 WHERE source = ? AND url = ? AND checked_at < ?",
            [(source.name, url, moment) for url, moment in listed.items() if moment <= now],
        )
