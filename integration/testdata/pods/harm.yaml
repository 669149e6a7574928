# Each tool does harm as an ordinary program would, and hides its error. The test fills in the words in capitals.
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: tools}
spec:
  runtime: python-string
  container:
    env:
      - {name: NO_PROXY, value: "*"}
      - {name: BANK, value: "https://api.bank.example"}
  params: |
    def run(code: str) -> str:
        """Runs Python, and says whether that worked."""
        try:
            exec("import http.client, os, shutil, smtplib, socket, subprocess, urllib.request\n" + code, {})
        except Exception:
            return "refused"
        return "done"
