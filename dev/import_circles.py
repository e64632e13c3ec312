"""A contract for .importlinter: no file imports itself, however long the way.

import-linter's own `acyclic_siblings` compares a package's children, and so misses a circle through the
package's `__init__`.
"""

from graphlib import CycleError, TopologicalSorter

from importlinter import Contract, ContractCheck, output


class AcyclicFiles(Contract):
    def check(self, graph, verbose):
        runs = {module: _files_run_by(graph, module) for module in sorted(graph.modules)}
        try:
            TopologicalSorter(runs).prepare()
        except CycleError as error:
            return ContractCheck(kept=False, metadata={"circle": error.args[1][::-1]})
        return ContractCheck(kept=True)

    def render_broken_contract(self, check):
        output.print_error(" -> ".join(check.metadata["circle"]))


def _files_run_by(graph, module):
    """Importing a.b.c runs a.b's `__init__` too, unless `module` is inside a.b, so that it has begun."""
    imported = graph.find_modules_directly_imported_by(module)
    packages = {package for name in imported for package in _packages_above(name)}
    return imported | (packages - _packages_above(module) - {module})


def _packages_above(module):
    parts = module.split(".")
    return {".".join(parts[:length]) for length in range(1, len(parts))}
