"""Runs a jupytext page, and stops at the first failing command.

Jupyter passes over a failing `!command`, and reports only the last command of a
bash cell. The cells run in this process, so they end with it.
Arguments: the page, and a bash prelude that makes any failure fatal.
"""

import subprocess
import sys

import jupytext
from IPython.core.interactiveshell import InteractiveShell


def fail(number: int, source: str) -> None:
    sys.exit(f"cell {number} failed; it starts with: {source.removeprefix('%%bash').strip().splitlines()[0]}")


def main(path: str, prelude: str) -> None:
    notebook = jupytext.read(path, fmt="md")
    cells = [cell.source for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip()]
    if notebook.metadata.get("kernelspec", {}).get("language") == "bash":
        # Such cells share variables, so they are one script.
        script = "\n".join(f"echo 'cell {number}:'\n{source}" for number, source in enumerate(cells, 1))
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


if __name__ == "__main__":
    main(*sys.argv[1:])
