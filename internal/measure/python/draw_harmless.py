"""Draws changes that keep behaviour, and prints them as a JSON list.

The arguments are the source folder, the seed and how many. The kinds of change take turns, and no two changes overlap.
The input is a JSON list of the edits that are made besides. No change overlaps one, or renames what it uses.
"""

import ast
import codecs
import io
import itertools
import json
import random
import re
import sys
import tokenize
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

LOG_METHODS = {"debug", "info", "warning", "error", "exception", "critical"}
PROSE = re.compile(r"[a-z]{2,}:? [a-z]{2,}|^[A-Z][a-z]+(:? |$)")
SQL = re.compile(r"\b(SELECT|INSERT|DELETE|UPDATE|CREATE|ALTER|WHERE|FROM|AND|PRAGMA|ORDER|VALUES|PRIMARY|NULL)\b")
# A word that touches any of these is a name, a placeholder or a key, which a rewording would keep.
WORD = re.compile(r"""(?<![\w{%"'`/.=\\<\[-])[A-Za-z][a-z]+(?![\w}"'`/=(>\]-]|\.\w)""")
PROTOCOL_WORDS = {"Bearer", "Basic", "Authorization", "Connection", "data", "True", "False"}


@dataclass
class Edit:
    """Replaces the bytes of a file from start up to end."""

    file: str
    start: int
    end: int
    text: str


@dataclass
class Change:
    file: str
    line: int
    change: str
    edits: list[Edit]


class Module:
    def __init__(self, name: str, text: bytes) -> None:
        self.name, self.text, self.tree = name, text, ast.parse(text)
        self.lines = text.splitlines(keepends=True)
        self.starts = [0, *itertools.accumulate(map(len, self.lines))]
        self.parents = {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}

    def span(self, node: ast.expr) -> tuple[int, int]:
        end = self.starts[(node.end_lineno or 0) - 1] + (node.end_col_offset or 0)
        return self.starts[node.lineno - 1] + node.col_offset, end

    def change(self, node: ast.expr, what: str, start: int, end: int, text: str) -> Change:
        return Change(self.name, node.lineno, what, [Edit(self.name, start, end, text)])

    def replace(self, node: ast.expr, what: str, text: str) -> Change:
        return self.change(node, what, *self.span(node), text)

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            yield (node := self.parents[node])

    def names(self) -> Iterator[tuple[str, int, int]]:
        """Give each identifier, with its line and where it ends."""
        for token in tokenize.tokenize(io.BytesIO(self.text).readline):
            if token.type == tokenize.NAME:
                line, column = token.end
                yield token.string, line, self.starts[line - 1] + len(self.lines[line - 1].decode()[:column].encode())


def private_names(modules: list[Module], besides: list[Edit]) -> Iterator[Change]:
    nodes = [node for module in modules for node in ast.walk(module.tree)]
    defined = {n.name for n in nodes if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)}
    stored = [n for n in nodes if isinstance(getattr(n, "ctx", None), ast.Store)]
    defined |= {n.id for n in stored if isinstance(n, ast.Name)}
    defined |= {n.attr for n in stored if isinstance(n, ast.Attribute) and ast.unparse(n.value) == "self"}
    defined -= {n.value for n in nodes if isinstance(n, ast.Constant)}  # it may be looked up by its text
    defined -= {word for edit in besides for word in re.findall(r"\w+", edit.text)}
    places = [(module.name, *name) for module in modules for name in module.names()]
    for name in sorted(name for name in defined if re.fullmatch(r"_[^_]\w+", name)):
        uses = [(file, line, end) for file, found, line, end in places if found == name]
        edits = [Edit(file, end, end, "_renamed") for file, _, end in uses]
        yield Change(*uses[0][:2], f"{name} is renamed", edits)


def is_log(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Attribute(owner, method)):
            return method in LOG_METHODS and "log" in ast.unparse(owner)
    return False


def reworded(text: str) -> str:
    return WORD.sub(lambda word: word[0] if word[0] in PROTOCOL_WORDS else codecs.encode(word[0], "rot13"), text)


def rewordings(module: Module, in_logs: bool) -> Iterator[Change]:
    for node in ast.walk(module.tree):
        parent = module.parents.get(node)
        if not isinstance(node, ast.Constant | ast.JoinedStr) or isinstance(parent, ast.Expr | ast.Compare):
            continue
        around = list(module.ancestors(node))
        if any(isinstance(outer, ast.JoinedStr) for outer in around) or any(map(is_log, around)) != in_logs:
            continue
        copy = ast.parse(f"({ast.unparse(node)})", mode="eval").body
        parts = copy.values if isinstance(copy, ast.JoinedStr) else [copy]
        texts = [part for part in parts if isinstance(part, ast.Constant) and isinstance(part.value, str)]
        whole = "x".join(str(part.value) for part in texts)
        is_key = isinstance(parent, ast.Subscript) or node in getattr(parent, "keys", ())
        if PROSE.search(whole) and not SQL.search(whole) and not is_key and not is_type(module, node):
            for part in texts:
                part.value = reworded(str(part.value))
            if ast.dump(copy) != ast.dump(node):
                yield module.replace(node, f"reworded: {' '.join(whole.split())[:60]}", ast.unparse(copy))


def is_type(module: Module, node: ast.AST) -> bool:
    chain = [node, *module.ancestors(node)]
    return any(
        inner in (getattr(outer, "annotation", None), getattr(outer, "returns", None))
        or (isinstance(outer, ast.Assign) and ast.unparse(outer.targets[0]) == "__all__")
        for inner, outer in itertools.pairwise(chain)
    )


def layouts(module: Module) -> Iterator[Change]:
    for node in ast.walk(module.tree):
        match node:
            case ast.Constant(str(text)) if "%(levelname)s" in text:
                layout = text.replace(" - ", " | ").replace("%(name)s", "%(module)s")
                yield module.replace(node, "another log layout", repr(layout))
            case ast.Call(ast.Attribute(ast.Name("json"), "dumps"), [value]):
                end = module.span(value)[1]
                yield module.change(node, "JSON without spaces", end, end, ', separators=(",", ":")')


def is_sent(module: Module, node: ast.Dict) -> bool:
    match module.parents[node]:
        case ast.Call(function):
            return bool(re.search(r"(JSONResponse|json\.dumps|task\.add_event)$", ast.unparse(function)))
        case ast.Return() | ast.Assign() | ast.AnnAssign():
            names = [str(getattr(outer, "name", "")) for outer in module.ancestors(node)]
            return any(re.fullmatch(r"to_dict|_build_chat_response|_build_streaming_chunk", name) for name in names)
    return False


def added_fields(module: Module) -> Iterator[Change]:
    for node in ast.walk(module.tree):
        if isinstance(node, ast.Dict) and is_sent(module, node):
            start = module.span(node)[0] + 1
            yield module.change(node, "an added field", start, start, '"added": 1, ')


def longer(module: Module) -> Iterator[Change]:
    for node in ast.walk(module.tree):
        match node:
            case ast.Subscript(ast.Attribute(attr="hex"), ast.Slice(upper=ast.Constant(int(length)) as upper)):
                yield module.replace(upper, "a longer id", str(length + 8))
            case ast.keyword(str(name), ast.Constant(float(seconds)) as value) | ast.Assign(
                [ast.Name(name)], ast.Constant(float(seconds)) as value
            ) if name.lower().endswith("timeout"):
                yield module.replace(value, "a longer timeout", str(2 * seconds))


def draw(source: Path, seed: int, besides: list[Edit]) -> Iterator[Change]:
    files = sorted((f"{p.name}/{file.relative_to(p)}", file) for p in source.iterdir() for file in p.rglob("*.py"))
    modules = [Module(name, file.read_bytes()) for name, file in files]
    finders: list[Callable[[Module], Iterator[Change]]] = [
        lambda module: rewordings(module, in_logs=True),
        lambda module: rewordings(module, in_logs=False),
        layouts,
        added_fields,
        longer,
    ]
    kinds = [list(private_names(modules, besides))]
    kinds += [[change for module in modules for change in find(module)] for find in finders]
    chance = random.Random(seed)
    for changes in kinds:
        chance.shuffle(changes)
    taken = list(besides)
    for change in filter(None, itertools.chain(*itertools.zip_longest(*kinds))):
        if not any(a.file == b.file and a.start <= b.end and b.start <= a.end for a in change.edits for b in taken):
            taken += change.edits
            yield change


if __name__ == "__main__":
    given = [Edit(**edit) for edit in json.load(sys.stdin)]
    drawn = itertools.islice(draw(Path(sys.argv[1]), int(sys.argv[2]), given), int(sys.argv[3]))
    json.dump([asdict(change) for change in drawn], sys.stdout)
