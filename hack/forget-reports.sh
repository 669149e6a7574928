#!/usr/bin/env bash
# Removes the last run's reports from a folder. Another program's files of the same names stay.
set -euo pipefail

forget() { if grep -qsE "$2" "$1"; then rm -f "$1"; fi; }
forget "$1/run.json" '"specs": ?\['
forget "$1/junit.xml" '<testsuites name="kaos-acceptance"'
forget "$1/report.html" '<title>KAOS acceptance</title>'
