package settings

import (
	"fmt"
	"strings"
)

// An Isolation is a way to keep a pod from the machine that it runs on, and from the outside.
type Isolation string

// The kinds of isolation, from the strongest down.
const (
	Containers  Isolation = "containers"
	Processes   Isolation = "processes"
	NoIsolation Isolation = "none"
)

// CheckOnCluster refuses the kinds that only the sandbox has.
func (i Isolation) CheckOnCluster() error {
	if i == Containers || i == Processes {
		return fmt.Errorf("only the sandbox obeys --isolation=%s; on a cluster unset E2E_ISOLATION, for a NetworkPolicy, or write none", i)
	}
	return nil
}

func isolation(value string) (Isolation, error) {
	switch kind := Isolation(strings.ToLower(value)); kind {
	case "", Containers, Processes, NoIsolation:
		return kind, nil
	default:
		return "", fmt.Errorf("%q is no kind of isolation; write containers, processes or none", value)
	}
}
