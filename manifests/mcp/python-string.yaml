apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: tools}
spec:
  runtime: python-string
  params: |
    def repeat(text: str, times: int = 2) -> str:
        """Repeat a text."""
        return text * times


    def scale(values: list[float], factor: float, rounded: bool = False) -> list[float]:
        """Multiply each value."""
        return [round(v * factor) if rounded else v * factor for v in values]


    def greeting() -> str:
        """Read the greeting from the environment."""
        import os

        return os.environ["GREETING"]


    async def divide(a: int, b: int) -> float:
        """Divide two numbers."""
        return a / b
  container:
    env:
      - {name: GREETING, value: "Góðan dag"}
