# Ordinary Python: imports, constants and functions that call each other.
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: tools}
spec:
  runtime: python-string
  params: |
    import math
    from textwrap import dedent  # noqa: F401  # it must not become a tool

    BASE = 100


    def double(x: int) -> int:
        return 2 * x


    def quadruple(x: int) -> int:
        return double(double(x))


    def root(x: int) -> float:
        return math.sqrt(x)


    def offset(x: int) -> int:
        return BASE + x
