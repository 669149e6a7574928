"""Turns traced lines into coverage.py's report, and counts the statements inside functions.

The arguments are the source folder and the folder for the HTML. Standard input has the lines, by file, as JSON.
"""

import ast
import json
import sys
from collections import Counter
from pathlib import Path

import coverage


def lines_in_functions(path: Path) -> set[int]:
    functions = [
        n for n in ast.walk(ast.parse(path.read_bytes())) if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef)
    ]
    return {line for f in functions for line in range(f.body[0].lineno, (f.end_lineno or 0) + 1)}


source, html = Path(sys.argv[1]), sys.argv[2]
traced = json.load(sys.stdin)
names = sorted(
    f"{package.name}/{file.relative_to(package)}" for package in source.iterdir() for file in package.rglob("*.py")
)
measured = coverage.Coverage(data_file=None, config_file=False)
measured.get_data().add_lines({str((source / name).resolve()): traced.get(name, []) for name in names})
measured.html_report(directory=html, title="KAOS's runtime under the specs")

ran: Counter[str] = Counter()
total: Counter[str] = Counter()
for name in names:
    _, statements, _, missing, _ = measured.analysis2(str((source / name).resolve()))
    counted = lines_in_functions(source / name).intersection(statements)
    for part in ("", name.partition("/")[0], name):
        ran[part] += len(counted.difference(missing))
        total[part] += len(counted)
shares = [{"name": name, "percent": round(100 * ran[name] / count, 1)} for name, count in total.items() if count]
files, packages = [s for s in shares[1:] if "/" in str(s["name"])], [s for s in shares[1:] if "/" not in str(s["name"])]
print(json.dumps({"percent": shares[0]["percent"], "packages": packages, "files": files}, indent=1))
