"""What pyproject.toml declares. `.ci/run` runs the product on the lowest of these versions."""

import ast
import re
import sys
import tomllib

import pytest
from packaging.requirements import Requirement

from tests.shared import ROOT
from tests.test_layout import PACKAGE, SOURCES, imported_by

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
CORE = list(map(Requirement, PROJECT["dependencies"]))
# The extras that users install, and the part of the package that may import each.
USERS = {"server": "server", "spark": "spark", "encoder": "fusion", "llm": "analysis"}
EXTRAS = {name: list(map(Requirement, PROJECT["optional-dependencies"][name])) for name in USERS}
EVERY = [*CORE, *(requirement for extra in EXTRAS.values() for requirement in extra)]
IMPORTED_AS = {"scikit-learn": "sklearn", "python-pptx": "pptx"}


def modules_of(requirements):
    return {IMPORTED_AS.get(one.name, one.name.replace("-", "_")) for one in requirements}


def third_party(path):
    return {name.partition(".")[0] for name in imported_by(path)} - {
        "baobian",
        *sys.stdlib_module_names,
    }


def names_imported_by(path):
    for node in ast.walk(SOURCES[path]):
        if isinstance(node, ast.Import | ast.ImportFrom):
            module = getattr(node, "module", None)
            yield from (f"{module}.{each.name}" if module else each.name for each in node.names)


def allows(name, version, **machine):
    applying = [one for one in EVERY if not one.marker or one.marker.evaluate(machine)]
    return all(version in one.specifier for one in applying if one.name == name)


def test_every_import_is_declared_for_the_part_that_makes_it():
    undeclared = {}
    for path in SOURCES:
        part = path.relative_to(PACKAGE).parts[0]
        extra = [one for name in USERS if USERS[name] == part for one in EXTRAS[name]]
        if modules := third_party(path) - modules_of(CORE + extra):
            undeclared[path] = modules
    assert undeclared == {}


def test_every_dependency_is_imported():
    unused = modules_of(EVERY) - set().union(*map(third_party, SOURCES))
    assert unused == {"python_multipart"}  # FastAPI needs it to read a form


def test_every_dependency_has_a_minimum():
    bounded = {one.name for one in EVERY if any(s.operator == ">=" for s in one.specifier)}
    assert bounded == {one.name for one in EVERY}


@pytest.mark.parametrize(
    ("name", "version"),
    [
        ("typer", "0.18.0"),  # every command crashes
        ("chardet", "7.7.0"),  # refuses good files
        ("python-calamine", "0.11.0"),  # cannot be asked for merged cells
        ("narwhals", "2.18.0"),  # does not know a frame that it wrapped itself
        ("pydantic", "2.7.4"),  # has no fail_fast
    ],
)
def test_a_version_known_to_fail_is_ruled_out(name, version):
    assert not allows(name, version)


def test_a_numba_whose_internals_are_untested_is_ruled_out():
    """Raise the bound once tests/utils/test_kernel_cache.py passes on the new version."""
    assert allows("numba", "0.68.1", sys_platform="linux")
    assert not allows("numba", "0.69.0", sys_platform="linux")


def test_no_other_module_imports_the_internals_of_numba_or_scikit_learn():
    private = re.compile(r"numba\.(misc|core(?!\.(cgutils|event)$))|sklearn.*\._")
    users = {path.name for path in SOURCES if any(map(private.match, names_imported_by(path)))}
    assert users == {"kernel_cache.py"}


def test_only_an_intel_mac_is_held_to_numba_0_62():
    intel = {"sys_platform": "darwin", "platform_machine": "x86_64"}
    assert allows("numba", "0.62.1", **intel)
    assert not allows("numba", "0.63.0", **intel)
    assert allows("numba", "0.63.0", **intel | {"platform_machine": "arm64"})
    assert allows("numba", "0.63.0", **intel | {"sys_platform": "linux"})
