"""Runs `python -m MODULE ARGS` or `python SCRIPT.py ARGS`, and reports each test to b3ubot."""

import doctest
import os
import re
import runpy
import sys
import traceback
import unittest

from b3ubot_events import ONLY, START, emit, emit_builds, emit_failure, from_root

# The loader stands these in for a module that failed or was skipped while it was imported.
STAND_INS = ("_FailedTest", "ModuleSkipped")
FIXTURE = re.compile(r"(?:setUp|tearDown)(?:Class|Module) \((.+)\)")


def file_of(module_name):
    loaded = getattr(sys.modules.get(module_name), "__file__", None)
    stems = (os.path.join(folder, *module_name.split(".")) for folder in sys.path)
    guesses = (stem + ending for stem in stems for ending in (".py", "/__init__.py"))
    path = loaded or next(filter(os.path.isfile, guesses), None)
    return path and from_root(path)


def describe(test):
    """The id, file, kind and line of a test."""
    case = type(test)
    if case.__name__ in STAND_INS and case.__module__ == "unittest.loader":
        file = file_of(test._testMethodName)
        return {"id": file or test._testMethodName, "file": file, "kind": "unloaded"}
    if isinstance(test, doctest.DocTestCase):
        file = from_root(test._dt_test.filename or ".")
        return {
            "id": "%s::%s" % (file, test.id()),
            "file": file,
            "kind": "inline" if file.endswith(".py") else None,
        }
    file = file_of(case.__module__)
    name = test.id().replace(case.__module__ + ".", "", 1).replace(".", "::", 1)
    return {"id": "%s::%s" % (file or case.__module__, name), "file": file}


def is_suite(test):
    return isinstance(test, unittest.BaseTestSuite)


def cases_in(suite):
    for test in suite:
        yield from cases_in(test) if is_suite(test) else [test]


def is_wanted(test):
    known = describe(test)
    return known["id"] in ONLY or known["file"] in ONLY


def narrow(suite):
    suite._tests = [test for test in suite._tests if is_suite(test) or is_wanted(test)]
    for inner in filter(is_suite, suite):
        narrow(inner)


class Recorder:
    """Listens to whichever result object the project's runner made."""

    def __init__(self, suite, result):
        self.result = result
        self.planned = [(type(test), test.id(), describe(test)) for test in cases_in(suite)]
        self.known = {(case, name): known for case, name, known in self.planned}
        emit("planned", ids=[known["id"] for known in self.known.values()])

        self.listen("startTest", self.start)
        self.listen("addSuccess", lambda test: self.settle(test, "passed"))
        self.listen("addSkip", lambda test, reason: self.settle(test, "skipped", str(reason)))
        self.listen("addExpectedFailure", lambda test, _: self.settle(test, "skipped", "expected to fail"))
        self.listen(
            "addUnexpectedSuccess", lambda test: self.fail(test, "passed, but was expected to fail", "")
        )
        self.listen("addError", self.crash)
        self.listen("addFailure", self.crash)
        self.listen("addSubTest", self.subtest)

    def listen(self, method, listener):
        original = getattr(self.result, method, None)

        def both(*args):
            listener(*args)
            return original(*args)

        if original:
            setattr(self.result, method, both)

    def concerned(self, test):
        """A class's or a module's fixture stands for all of its tests."""
        test = getattr(test, "test_case", test) if type(test).__name__ == "_SubTest" else test
        fixture = FIXTURE.fullmatch(test.id())
        if not fixture:
            return [self.known.get((type(test), test.id())) or describe(test)]
        owned = [
            known
            for case, _, known in self.planned
            if fixture[1] in (case.__module__, unittest.util.strclass(case))
        ]
        return owned or [{"id": test.id(), "file": None}]

    def start(self, test):
        for known in self.concerned(test):
            emit("started", id=known["id"], file=known["file"])

    def subtest(self, test, subtest, error):
        # unittest reports no success for a test of which one subtest was skipped, so this stands in.
        return self.crash(test, error, subtest) if error else self.settle(test, "passed")

    def settle(self, test, status, message=None):
        for known in self.concerned(test):
            kind = "inline" if known.get("kind") == "inline" else None
            emit("result", **dict(known, status=status, message=message, kind=kind))

    def crash(self, test, error, subtest=None):
        details = unittest.TestResult()._exc_info_to_string(error, test)
        summary = traceback.format_exception_only(*error[:2])
        message = next((line for line in summary if not line.startswith(" ")), summary[-1])
        if type(test).__name__ in STAND_INS:
            message = message.strip().splitlines()[-1]
        self.fail(test, message, details if subtest is None else "%s\n%s" % (subtest, details))

    def fail(self, test, message, details):
        for known in self.concerned(test):
            emit_failure(known["id"], known["file"], message, details, known.get("kind"))


def run_and_record(suite, result, *args, **options):
    """Stands in for the outermost suite only: suites inside it, or run by a test, are not the project's."""
    unittest.BaseTestSuite.__call__ = run_suite
    if ONLY is not None:
        narrow(suite)
    Recorder(suite, result)
    run_suite(suite, result, *args, **options)
    emit_builds()
    emit("finished", bailed=bool(result.shouldStop and result.failfast and not result.wasSuccessful()))
    unittest.BaseTestSuite.__call__ = run_and_record
    return result


run_suite = unittest.BaseTestSuite.__call__

if __name__ == "__main__":
    unittest.BaseTestSuite.__call__ = run_and_record
    del sys.argv[0]
    sys.path[0] = START
    if sys.argv[0].endswith(".py"):
        script = os.path.abspath(sys.argv[0])
        if os.path.dirname(script) != START:
            sys.path.insert(0, os.path.dirname(script))
        runpy.run_path(script, run_name="__main__")
    else:
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
