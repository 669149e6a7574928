"""Draws one-line mutants with Cosmic Ray's operators, and prints them as a JSON list.

The arguments are the source folder, the seed and how many. Each line that some operator can change is
equally likely, and is drawn at most once. Log text and annotations are left out; no operator changes a docstring.
"""

import ast
import json
import random
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cosmic_ray import plugins
from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code

LOG_METHODS = {"debug", "info", "warning", "error", "exception", "critical"}


def left_out(tree: ast.AST) -> Iterator[ast.expr]:
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Attribute(owner, method)) if method in LOG_METHODS and "log" in ast.unparse(owner):
                yield node
            case ast.arg(annotation=ast.expr() as annotation) | ast.AnnAssign(annotation=annotation):
                yield annotation
            case ast.FunctionDef(returns=annotation) | ast.AsyncFunctionDef(returns=annotation) if annotation:
                yield annotation


def changes_by_line(text: str) -> dict[int, list[tuple[Any, int]]]:
    """Give each line's changes as an operator and the number of its occurrence."""
    spans = [((n.lineno, n.col_offset), (n.end_lineno or 0, n.end_col_offset or 0)) for n in left_out(ast.parse(text))]
    nodes, changes = list(ast_nodes(get_ast(text))), defaultdict(list)
    for operator in (kind() for kind in map(plugins.get_operator, plugins.operator_names()) if not kind.arguments()):
        places = (start for node in nodes for start, _ in operator.mutation_positions(node))
        for occurrence, start in enumerate(places):
            if not any(first <= start < last for first, last in spans):
                changes[start[0]].append((operator, occurrence))
    return changes


def extent(text: str, line: int) -> tuple[int, int, bool]:
    """Give the lines of the innermost statement, without its body, and whether it runs only in a function."""
    first, last, in_function = line, line, False
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.stmt) and node.lineno <= line <= (node.end_lineno or 0):
            body = getattr(node, "body", None)
            end = body[0].lineno - 1 if body else node.end_lineno or line
            first, last = (node.lineno, end) if line <= end else (line, line)
            in_function |= isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and line > end
    return first, last, in_function


def draw(source: Path, seed: int) -> Iterator[dict[str, Any]]:
    texts = {f"{p.name}/{file.relative_to(p)}": file.read_text() for p in source.iterdir() for file in p.rglob("*.py")}
    lines = [(name, *entry) for name in sorted(texts) for entry in sorted(changes_by_line(texts[name]).items())]
    chance = random.Random(seed)
    chance.shuffle(lines)
    for name, line, changes in lines:
        old, new = texts[name], mutate_code(texts[name], *chance.choice(changes))
        try:
            compile(new, name, "exec")
        except SyntaxError:
            continue
        before, after = (" ".join(text.splitlines()[line - 1].split()) for text in (old, new))
        after = after if new.count("\n") == old.count("\n") or not before.startswith("@") else "(removed)"
        first, last, in_function = extent(old, line)
        place = {"file": name, "line": line, "first": first, "last": last, "inFunction": in_function}
        yield {**place, "change": f"{before} -> {after}", "text": new}


if __name__ == "__main__":
    drawn = zip(range(int(sys.argv[3])), draw(Path(sys.argv[1]), int(sys.argv[2])), strict=False)
    json.dump([mutant for _, mutant in drawn], sys.stdout)
