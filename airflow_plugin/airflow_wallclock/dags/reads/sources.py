"""A Python function's syntax tree, and what the names in it stand for. Nothing of the function is run."""

import ast
import builtins
import inspect
import linecache
import sys
import sysconfig
from collections.abc import Iterator
from functools import cached_property, lru_cache
from types import FunctionType, MethodType, ModuleType

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda

_INSTALLED = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))


def is_installed(path: str) -> bool:
    """Whether a file is a library's, and not the team's own."""
    return path.startswith((*_INSTALLED, "<frozen"))


def last_name(node: ast.AST) -> str:
    """`now` of `pendulum.now`."""
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


class Source:
    """`owner` is the `self` of a method: an operator, or the class of a mapped one."""

    def __init__(self, function: FunctionType, definition: Definition, owner: object) -> None:
        self.function, self.definition, self.owner = function, definition, owner
        self.nodes = list(ast.walk(definition))
        self._locals: dict[str, object] = {}

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        return {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}

    def loads(self, name: str, binding: ast.AST | None = None) -> Iterator[ast.Name]:
        """Where the value that an assignment, or else a parameter, gave to `name` is read."""
        named = [node for node in self.nodes if isinstance(node, ast.Name) and node.id == name]
        stores = [self.parents[node] for node in named if isinstance(node.ctx, ast.Store)]
        since = _end(binding) if binding else (0, 0)
        later = [store for store in stores if isinstance(store, ast.Assign) and _end(store) > since]
        for node in named:
            is_read = isinstance(node.ctx, ast.Load) and _end(node) > since
            # After `day = day.in_timezone(zone)`, `day` is another value, unless that was in a branch.
            if is_read and not any(self._always_precedes(store, node) for store in later):
                yield node

    def _always_precedes(self, statement: ast.AST, node: ast.AST) -> bool:
        around = self.parents[statement]
        blocks = (block for _, block in ast.iter_fields(around) if isinstance(block, list))
        block = next(block for block in blocks if statement in block)
        return _end(statement) < _end(node) <= _end(block[-1])

    def resolve(self, node: ast.AST) -> object:
        """The object that `helpers.load`, `self.load` or `super().execute` names; None if unknown."""
        match node:
            case ast.Name(id="self"):
                return self.owner
            case ast.Name(id=name):
                return self._named(name)
            case ast.Attribute(value=ast.Call(func=ast.Name(id="super")), attr=name):
                return self._inherited(name)
            case ast.Attribute(value=value, attr=name):
                return attribute(self.resolve(value), name)
            case ast.Call(func=maker) if isinstance(made := self.resolve(maker), type):
                return made  # the class stands for its instance, as in `Loader().run()`
        return None

    def _named(self, name: str) -> object:
        code = self.function.__code__
        if name in code.co_freevars:
            return closure(self.function).get(name)
        if name not in (*code.co_varnames, *code.co_cellvars):
            return self.function.__globals__.get(name, vars(builtins).get(name))
        if name not in self._locals:
            self._locals[name] = None  # first, for `hook = hook.copy()`
            found = (self._bound_by(node, name) for node in self.nodes)
            self._locals[name] = next((each for each in found if each is not None), None)
        return self._locals[name]

    def _bound_by(self, statement: ast.AST, name: str) -> object:
        """A task often imports what it needs in its own body. That is known if it is loaded already."""
        match statement:
            case ast.Assign(targets=[ast.Name(id=target)], value=ast.Call() as call) if target == name:
                return self.resolve(call)
            case ast.ImportFrom(module=module, names=aliases):
                for alias in aliases:
                    if name == (alias.asname or alias.name):
                        return attribute(sys.modules.get(module or ""), alias.name)
            case ast.Import(names=aliases):
                for alias in aliases:
                    if name == (alias.asname or alias.name.partition(".")[0]):
                        return sys.modules.get(alias.name if alias.asname else name)
        return None

    def _inherited(self, name: str) -> object:
        classes = class_of(self.owner).__mro__
        own = closure(self.function).get("__class__")
        above = classes[classes.index(own) + 1 :] if own in classes else ()
        found = next((vars(each)[name] for each in above if name in vars(each)), None)
        return MethodType(found, self.owner) if inspect.isfunction(found) else None


def class_of(owner: object) -> type:
    return owner if isinstance(owner, type) else type(owner)


def attribute(owner: object, name: str) -> object:
    """As `getattr`, but a property, which might open a connection, is not run."""
    if owner is None:
        return None
    if isinstance(owner, ModuleType):
        return vars(owner).get(name)
    found = inspect.getattr_static(owner, name, None)
    if isinstance(found, staticmethod):
        return found.__func__
    if isinstance(found, classmethod):
        return MethodType(found.__func__, class_of(owner))
    is_method = inspect.isfunction(found) and found is inspect.getattr_static(class_of(owner), name, None)
    return MethodType(found, owner) if is_method else found


def closure(function: FunctionType) -> dict[str, object]:
    found = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        try:
            found[name] = cell.cell_contents
        except ValueError:  # not assigned yet
            continue
    return found


def sources_of(function: FunctionType, owner: object) -> list[Source]:
    """Empty for a function that `exec` made; several for lambdas that share a line."""
    code = function.__code__
    text = "".join(linecache.getlines(code.co_filename, function.__globals__))
    return [
        Source(function, definition, owner)
        for definition in _definitions_from(_tree(text), code.co_firstlineno)
        if getattr(definition, "name", "<lambda>") == code.co_name
    ]


@lru_cache(maxsize=32)
def _tree(text: str) -> ast.Module:
    return ast.parse(text)


def _definitions_from(around: ast.AST, line: int) -> Iterator[Definition]:
    """Those that start on this line. Python counts a function's decorators as its start."""
    for node in ast.iter_child_nodes(around):
        first = min(getattr(each, "lineno", 0) for each in (node, *getattr(node, "decorator_list", ())))
        if first <= line <= getattr(node, "end_lineno", line):
            if first == line and isinstance(node, Definition):
                yield node
            yield from _definitions_from(node, line)


def _end(node: ast.AST) -> tuple[int, int]:
    return getattr(node, "end_lineno", 0), getattr(node, "end_col_offset", 0)
