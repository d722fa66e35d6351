"""A pytest plugin that reports to b3ubot. It leaves the project's own reports as they are."""

import os
import re
import traceback

import pytest
from _pytest.reports import CollectReport
from b3ubot_events import JOB, ONLY, emit, emit_builds, emit_failure, from_root

EXPLANATION = re.compile(r"^E +(\w[\w.]*(?:Error|Exception|Warning)\b.*)", re.MULTILINE)


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config):
    # Not `-o cache_dir`, which is an unknown setting to a project that turns the cache off.
    early_config._inicache["cache_dir"] = os.path.join(JOB["tmp"], "pytest-cache")
    outcome = yield
    error = outcome.excinfo and outcome.excinfo[1]
    if type(error).__name__ == "ConftestImportFailure":
        cause = error.__cause__ or error.__context__
        frames = [
            frame for frame in traceback.extract_tb(cause.__traceback__) if not is_machinery(frame.filename)
        ]
        summary = traceback.format_exception_only(type(cause), cause)
        file = from_root(error.path)
        emit_failure(file, file, summary[-1], "".join(traceback.format_list(frames) + summary), "unloaded")


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector):
    """Tells the trace that the search for tests asks about other files only to learn what they are."""
    is_search = isinstance(collector, (pytest.Session, getattr(pytest, "Directory", pytest.Session)))
    os.path.exists(r"/b3ubot-trace/skim/\.pyc?$" if is_search else "/b3ubot-trace/read")
    yield
    os.path.exists("/b3ubot-trace/read")


def kind_of(title, file):
    return "inline" if title.startswith("[doctest]") and file.endswith(".py") else None


def is_machinery(path):
    return "importlib" in path or "_pytest" in path


def pytest_configure(config):
    keep_benchmarks_outside(config.option)
    if ONLY is not None:
        config.pluginmanager.register(Selection(config))
    # Under xdist the workers' reports all reach the first process.
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Recorder(config))


def keep_benchmarks_outside(option):
    """pytest-benchmark makes its folder in every run, even with no benchmark to save or compare."""
    is_default = getattr(option, "benchmark_storage", None) == "file://./.benchmarks"
    if is_default and not getattr(option, "benchmark_compare", None):
        option.benchmark_storage = "file://" + os.path.join(JOB["tmp"], "benchmarks")


def pytest_sessionfinish(session):
    if hasattr(session.config, "workerinput"):
        emit_builds()


def locate(config, node_id):
    """A node's file and its id, from the workspace's root rather than pytest's."""
    path, separator, name = node_id.partition("::")
    file = from_root(os.path.join(str(config.rootdir), path))
    return file, file + separator + name


class Selection:
    """Narrows the run to some tests, with the check's own arguments still in force."""

    def __init__(self, config):
        self.config = config
        self.files = {test_id.partition("::")[0] for test_id in ONLY}

    def wants(self, file, ids):
        return file in ids or any(folder == "." or file.startswith(folder + "/") for folder in ids)

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector):
        if isinstance(collector, pytest.Module) and not isinstance(collector, pytest.Package):
            file, _ = locate(self.config, collector.nodeid)
            if not JOB.get("listsRest") and not self.wants(file, self.files):
                return CollectReport(collector.nodeid, "passed", None, [])
        return None

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items):
        places = [(item, *locate(self.config, item.nodeid)) for item in items]
        # xdist's `--dist loadgroup` adds `@group` to an id.
        ids = ONLY | {test_id.rpartition("@")[0] for test_id in ONLY}
        items[:] = [item for item, file, test_id in places if test_id in ids or self.wants(file, ONLY)]
        if JOB.get("listsRest"):
            kept = set(items)
            for item, file, test_id in places:
                if item not in kept:
                    emit("result", id=test_id, file=file, status="passed", kind=kind_of(item.location[2], file))


class Recorder:
    def __init__(self, config):
        self.config = config
        self.failures = 0

    def plan(self, node_ids):
        emit("planned", ids=[locate(self.config, node_id)[1] for node_id in node_ids])

    def pytest_collection_finish(self, session):
        self.plan(item.nodeid for item in session.items)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids):
        self.plan(ids)

    def pytest_collectreport(self, report):
        file, test_id = locate(self.config, report.nodeid)
        if report.failed:
            self.fail(report, "unloaded")
        elif report.skipped:
            emit("result", id=test_id, status="skipped", file=file, message=skip_reason(report))

    def pytest_runtest_logstart(self, nodeid):
        file, test_id = locate(self.config, nodeid)
        emit("started", id=test_id, file=file)

    def pytest_runtest_logreport(self, report):
        file, test_id = locate(self.config, report.nodeid)
        _, line, title = report.location or (None, None, "")
        kind = kind_of(title, file)
        line = None if line is None or line < 0 else line + 1
        is_subtest = hasattr(report, "context")
        if report.failed:
            self.fail(report, kind, line)
        elif is_subtest:
            return
        elif report.skipped:
            emit(
                "result",
                id=test_id,
                status="skipped",
                kind=kind,
                file=file,
                line=line,
                message=skip_reason(report),
            )
        elif report.passed and report.when == "call":
            emit("result", id=test_id, status="passed", kind=kind, file=file, line=line)

    def fail(self, report, kind, line=None):
        self.failures += 1
        file, test_id = locate(self.config, report.nodeid)
        emit_failure(test_id, file, failure_message(report), report.longreprtext, kind, line)

    def pytest_keyboard_interrupt(self, excinfo):
        emit("interrupted", reason=excinfo.exconly().rpartition("outcomes.")[2])

    def pytest_internalerror(self, excinfo):
        emit("interrupted", reason=excinfo.exconly())

    def pytest_sessionfinish(self):
        limit = self.config.getoption("maxfail") or self.config.getoption("stepwise", False)
        emit_builds()
        emit("finished", bailed=bool(limit) and self.failures >= limit)


def skip_reason(report):
    if hasattr(report, "wasxfail"):
        return "expected to fail"
    return str(report.longrepr[-1]) if isinstance(report.longrepr, tuple) else None


def failure_message(report):
    crash = getattr(report.longrepr, "reprcrash", None)
    explanations = EXPLANATION.findall(report.longreprtext)
    if explanations and (not crash or report.when == "collect"):
        return explanations[-1]
    if crash:
        return re.sub(r"^AssertionError: (?=assert )", "", crash.message)
    if hasattr(report.longrepr, "reprlocation_lines"):
        example = "\n".join(report.longrepr.reprlocation_lines[0][1])
        return " ".join(re.sub(r"^\d{3,} .*", "", example, flags=re.MULTILINE).split())
    return getattr(report.longrepr, "errorstring", report.longreprtext)
