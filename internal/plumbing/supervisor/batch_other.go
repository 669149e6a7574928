//go:build !linux

package supervisor

import "os/exec"

// StartAsBatch starts cmd. Only Linux has a batch policy.
func StartAsBatch(cmd *exec.Cmd) error { return cmd.Start() }
