"""Lists one-line changes of the tools of python-string servers.

It reads a JSON list of programs, and prints a list of changes for each. It runs none of them.
A tool is mostly glue, so beside operators and numbers this drops statements and entries, and changes what is returned.
"""

import ast
import copy
import json
import sys
from collections.abc import Iterator
from typing import Any

OPPOSITES: dict[type, type] = {
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Add,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mult,
    ast.And: ast.Or,
    ast.Or: ast.And,
}
LOG_CALLS = {"print", "debug", "info", "warning", "error", "exception", "critical", "sleep"}

Located = ast.expr | ast.stmt
# The first and the last node to replace, the new code, and the change in words.
Edit = tuple[Located, Located, str, str]


def has_no_effect(node: ast.AST) -> bool:
    """Is true for what no case could tell from its change: a log line, a pause or a timeout."""
    match node:
        case ast.Expr(ast.Call(ast.Name(name) | ast.Attribute(attr=name))):
            return name in LOG_CALLS
        case ast.keyword(arg="timeout") | ast.Expr(ast.Constant()):
            return True
    return False


def nodes_in(node: ast.AST) -> Iterator[ast.AST]:
    if has_no_effect(node):
        return
    yield node
    for child in ast.iter_child_nodes(node):
        yield from nodes_in(child)


def replacing(node: Located, code: str) -> Edit:
    return node, node, f"({code})", f"{ast.unparse(node)} becomes {code}"


def with_opposite(node: ast.Compare | ast.BinOp | ast.BoolOp) -> Iterator[Edit]:
    changed = copy.copy(node)
    operator = node.ops[0] if isinstance(node, ast.Compare) else node.op
    if opposite := OPPOSITES.get(type(operator)):
        if isinstance(changed, ast.Compare):
            changed.ops = [opposite(), *changed.ops[1:]]
        else:
            changed.op = opposite()
        yield replacing(node, ast.unparse(changed))


def edits_of(node: ast.AST) -> Iterator[Edit]:
    match node:
        case ast.Compare() | ast.BinOp() | ast.BoolOp():
            yield from with_opposite(node)
        case ast.Constant(bool() as truth):
            yield replacing(node, repr(not truth))
        case ast.Constant(int() | float() as number):
            yield replacing(node, repr(number + 1))
        case ast.If(test) | ast.IfExp(test):
            yield replacing(test, "False")
        case ast.Return(ast.Constant(str()) | ast.JoinedStr() as value):
            yield replacing(value, "'something else'")
        case ast.Expr() | ast.Raise() | ast.Assert() | ast.AugAssign() | ast.Delete() | ast.Assign([ast.Subscript()]):
            yield node, node, "pass", f"{ast.unparse(node)} is dropped"
        case ast.Dict(keys, values):
            for key, item in zip(keys, values, strict=True):
                if key is not None:
                    yield key, item, "**{}", f"the entry {ast.unparse(key)} is dropped"


def spliced(lines: list[bytes], first: Located, last: Located, code: str) -> str:
    """Positions count the bytes of UTF-8."""
    start, end = first.lineno - 1, (last.end_lineno or last.lineno) - 1
    changed = lines[start][: first.col_offset] + code.encode() + lines[end][last.end_col_offset :]
    return b"".join([*lines[:start], changed, *lines[end + 1 :]]).decode()


def parsed(text: str) -> ast.Module | None:
    try:
        return ast.parse(text)
    except (SyntaxError, ValueError):
        return None


def changes_of(program: str) -> Iterator[dict[str, Any]]:
    lines = program.encode().splitlines(keepends=True)
    for tool in ast.parse(program).body:
        if not isinstance(tool, ast.FunctionDef | ast.AsyncFunctionDef):
            continue
        edits = (edit for statement in tool.body for node in nodes_in(statement) for edit in edits_of(node))
        for first, last, code, words in edits:
            text = spliced(lines, first, last, code)
            if parsed(text):
                yield {"tool": tool.name, "line": first.lineno, "change": words, "text": text}


if __name__ == "__main__":
    json.dump([list(changes_of(program)) for program in json.load(sys.stdin)], sys.stdout)
