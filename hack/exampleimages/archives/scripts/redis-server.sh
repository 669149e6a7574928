#!/usr/bin/env bash
# The official image's Redis is compiled to serve other hosts without a password. This build needs the option.
exec /usr/local/libexec/redis-server "$@" --protected-mode no
