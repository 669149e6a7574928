#!/usr/bin/env bash
# Starts Redis as its own user. Any other command just runs.
set -euo pipefail

if [[ ${1:-} == -* || ${1:-} == *.conf ]]; then
  set -- redis-server "$@"
fi
if [[ ${1:-} == redis-server ]] && ((EUID == 0)); then
  chown -R redis:redis /data
  exec setpriv --reuid=redis --regid=redis --clear-groups "$@"
fi
exec "$@"
