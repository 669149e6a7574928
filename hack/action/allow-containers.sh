#!/usr/bin/env bash
# Lets any user make user namespaces, which Ubuntu forbids since 24.04. It is for a runner that ends with its job.
set -euo pipefail

[[ -e /proc/sys/kernel/apparmor_restrict_unprivileged_userns ]] || exit 0
sudo --non-interactive sysctl --quiet kernel.apparmor_restrict_unprivileged_userns=0 ||
  echo "User namespaces stay forbidden, so the sandbox's pods will be processes and not containers."
