"""Tells b3ubot what a test run does, one JSON line an event, so that a run cut short still shows."""

import os
import re
import sys
from functools import lru_cache
from json import dumps, load
from os import write

LONGEST_DETAILS = 3600
BUILT = re.compile(r"\.so$|/(?:site|dist)-packages/")
FRAME = re.compile(r'^(?:E)? *File "(.+?)", line (\d+)|^(\S.*?\.py):(\d+): ', re.MULTILINE)

# Read at once: a test may change the environment or fake the file system.
with open(os.environ["B3UBOT_PYTHON_JOB"], encoding="utf-8") as job_file:
    JOB = load(job_file)
ROOT = os.path.realpath(JOB["root"])
START = os.getcwd()
EVENTS = os.open(JOB["events"], os.O_WRONLY | os.O_APPEND | os.O_CREAT)
ONLY = set(JOB["only"]) if "only" in JOB else None


def emit(event, **facts):
    known = {name: fact for name, fact in facts.items() if fact is not None}
    write(EVENTS, (dumps(dict(known, event=event)) + "\n").encode())


def emit_builds():
    """Names the compiled and the installed modules that this process has loaded, which may be stale."""
    modules = [module for module in list(sys.modules.values()) if type(module) is type(sys)]
    specs = [vars(module).get("__spec__") for module in modules]
    origins = [str(getattr(spec, "origin", "")) for spec in specs]
    emit("builds", paths=[os.path.abspath(path) for path in origins if BUILT.search(path)])


def emit_failure(test_id, file, message, details, kind=None, line=None):
    line = last_line_in(file, details) or line
    emit(
        "result",
        id=test_id,
        status="failed",
        kind=kind,
        file=file,
        line=line,
        message=message[:1000],
        details=shorten(details),
    )


# Asked several times for each test.
@lru_cache(maxsize=None)
def from_root(path):
    return os.path.relpath(os.path.join(START, str(path)), ROOT)


def last_line_in(file, trace):
    frames = ((found[1] or found[3], int(found[2] or found[4])) for found in FRAME.finditer(trace))
    lines = [line for path, line in frames if from_root(path) == file]
    return lines[-1] if lines else None


def shorten(trace):
    """A trace starts at the test and ends at the cause, so its middle goes."""
    if len(trace) <= LONGEST_DETAILS:
        return trace
    head = LONGEST_DETAILS // 3
    return trace[:head] + "\n…\n" + trace[head - LONGEST_DETAILS :]
