#!/bin/sh
# Stands first on the kaos CLI's PATH, so that a busy API server fails no spec.
PATH=${PATH#*:}
if [ "$1" = delete ]; then
  # Running the CLI again would find nothing to delete, so the wait that follows a delete is repeated here.
  kubectl "$@" --wait=false || exit
  for pause in 0 1 2; do
    kubectl "$@" --ignore-not-found >/dev/null 2>&1 && exit
    sleep "$pause"
  done
  exec kubectl "$@" --ignore-not-found
fi
# The CLI says "not found" whatever went wrong with a read, so the reason is kept.
[ "$1" = get ] || exec kubectl "$@"
{ said=$(kubectl "$@" 2>&1 >&3); } 3>&1
status=$?
[ -z "$said" ] || printf '%s\n' "$said" >&2
[ "$status" = 0 ] || printf '%s\n' "$said" >>"${0%/*}/failed-reads"
exit "$status"
