#!/bin/sh
# Stands first on the kaos CLI's PATH, and keeps why a read failed. The CLI says "not found" whatever the reason.
PATH=${PATH#*:}
[ "$1" = get ] || exec kubectl "$@"
{ said=$(kubectl "$@" 2>&1 >&3); } 3>&1
status=$?
[ -z "$said" ] || printf '%s\n' "$said" >&2
[ "$status" = 0 ] || printf '%s\n' "$said" >>"${0%/*}/failed-reads"
exit "$status"
