import ast
from collections import Counter
from graphlib import TopologicalSorter

from tests.shared import ROOT

PACKAGE = ROOT / "src/baobian"
SOURCES = {
    path: ast.parse(path.read_text("utf-8"))
    for pattern in ("*.py", "*.pyi")
    for path in PACKAGE.rglob(pattern)
}


def module_of(path):
    return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(
        ".__init__"
    )


MODULES = set(map(module_of, SOURCES))


def imported_by(path):
    """Every import counts, even one inside a function or behind TYPE_CHECKING."""
    for node in ast.walk(SOURCES[path]):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:  # a stub also lists subpackages
            parents = [module_of(path.parents[node.level - 1])] if node.level else []
            source = ".".join([*parents, node.module])
            for alias in node.names:
                if alias.name != "__version__":  # set before the package imports anything
                    yield name if (name := f"{source}.{alias.name}") in MODULES else source


def test_no_public_class_name_is_used_twice():
    nodes = (node for tree in SOURCES.values() for node in ast.walk(tree))
    uses = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in uses.items() if count > 1 and name[0] != "_"] == []


def test_no_modules_import_each_other_in_a_circle():
    graph = TopologicalSorter()
    for path in SOURCES:
        graph.add(module_of(path), *MODULES.intersection(imported_by(path)) - {module_of(path)})
    assert set(graph.static_order()) == MODULES
