"""Runs a jupytext page, and stops at the first failing command.

Jupyter passes over a failing `!command`, and reports only the last command of a
bash cell. The cells run in this process, so they end with it.
Arguments: the page, a bash prelude that makes any failure fatal, a bash line that
checks the status before it, and the file to make on reaching the last cell.
"""

import shlex
import subprocess
import sys
from pathlib import Path

import jupytext
from IPython.core.interactiveshell import InteractiveShell


def fail(number: int, source: str) -> None:
    sys.exit(f"cell {number} failed; it starts with: {source.removeprefix('%%bash').strip().splitlines()[0]}")


def main(path: str, prelude: str, check_status: str, last_cell: str) -> None:
    notebook = jupytext.read(path, fmt="md")
    cells = [cell.source for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip()]
    if not cells:
        sys.exit("jupytext finds no cell to run; start each fence with ``` at the start of its line")
    if notebook.metadata.get("kernelspec", {}).get("language") == "bash":
        # Such cells share variables, so they are one script.
        cells[-1] = f": >{shlex.quote(last_cell)}\n{cells[-1]}"
        script = "\n".join(f"echo 'cell {number}:'\n{cell}\n{check_status}" for number, cell in enumerate(cells, 1))
        sys.exit(subprocess.run(["bash", "-c", prelude + script], check=False).returncode)

    shell = InteractiveShell.instance(colors="nocolor", xmode="Minimal")

    def bash(script: str) -> None:
        if status := subprocess.run(["bash", "-c", prelude + script], check=False).returncode:
            raise RuntimeError(f"bash exited with status {status}")

    shell.system = lambda command: bash(shell.var_expand(command, depth=1))
    shell.register_magic_function(lambda _, cell: bash(cell), "cell", "bash")
    for number, source in enumerate(cells, 1):
        if not shell.run_cell(source).success:
            fail(number, source)
    Path(last_cell).touch()


if __name__ == "__main__":
    main(*sys.argv[1:])
