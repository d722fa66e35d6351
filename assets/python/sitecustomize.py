"""Makes every Python process of a check import the tree under test.

Python runs this at start-up, after the .pth files, because b3ubot puts its folder on PYTHONPATH.
"""

import os
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec, spec_from_file_location

HERE = os.path.dirname(os.path.abspath(__file__))


def is_within(folder, path):
    return path == folder or path.startswith(folder + os.sep)


def is_installed(path):
    return not {"site-packages", "dist-packages"}.isdisjoint(path.split(os.sep))


class Redirect:
    """Leads an editable install to the scratch copy, for an interpreter with no virtualenv to copy."""

    def __init__(self, workspace, copy):
        self.workspace = os.path.realpath(workspace)
        self.copy = copy
        folders = map(os.path.realpath, (sys.prefix, sys.base_prefix, HERE, copy))
        self.exempt = [folder for folder in folders if not is_within(folder, self.workspace)]

    def move(self, path):
        # setuptools' strict mode installs a folder of links, each of which is followed when it is found.
        if not os.path.isabs(path) or "__editable__" in os.path.basename(path):
            return path
        real = os.path.realpath(path)
        inner = real[len(self.workspace) :]
        if not is_within(self.workspace, real) or is_installed(inner):
            return path
        if any(is_within(folder, real) for folder in self.exempt):
            return path
        return self.copy + inner

    def find_spec(self, name, path=None, target=None):
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        found = (finder.find_spec(name, path, target) for finder in later if hasattr(finder, "find_spec"))
        spec = next(filter(None, found), None)
        if spec is None:
            return None
        if spec.has_location:
            return self.move_module(spec)
        folders = list(spec.submodule_search_locations or [])
        moved = [self.move(folder) for folder in folders]
        if moved != folders:
            spec.submodule_search_locations = moved
        return spec

    def move_module(self, spec):
        origin = self.move(spec.origin)
        if origin == spec.origin:
            return spec
        if not os.path.exists(origin):
            raise ModuleNotFoundError("No module named %r" % spec.name, name=spec.name)
        return spec_from_file_location(spec.name, origin)


def put_before_installed_packages(folder):
    """Not on PYTHONPATH, where a package of the project could hide one of the standard library."""
    places = (index for index, entry in enumerate(sys.path) if is_installed(entry))
    sys.path.insert(next(places, len(sys.path)), folder)


def run_hidden_sitecustomize():
    spec = PathFinder.find_spec("sitecustomize", [entry for entry in sys.path if entry != HERE])
    if spec and spec.loader:
        spec.loader.exec_module(module_from_spec(spec))


if "B3UBOT_PYTHON_SOURCE" in os.environ:
    put_before_installed_packages(os.environ["B3UBOT_PYTHON_SOURCE"])

if "B3UBOT_PYTHON_COPY" in os.environ:
    redirect = Redirect(os.environ["B3UBOT_PYTHON_WORKSPACE"], os.environ["B3UBOT_PYTHON_COPY"])
    sys.path[:] = map(redirect.move, sys.path)
    sys.meta_path.insert(0, redirect)

run_hidden_sitecustomize()
