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

func isolation(value string) (Isolation, error) {
	switch kind := Isolation(strings.ToLower(value)); kind {
	case "", Containers, Processes, NoIsolation:
		return kind, nil
	default:
		return "", fmt.Errorf("%q is no kind of isolation; write containers, processes or none", value)
	}
}
