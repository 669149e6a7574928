// Command kaos-acceptance tests whether KAOS works, on a cluster or on a sandbox of its own.
package main

import (
	_ "github.com/kaos-acceptance/kaos-acceptance/acceptance" // registers the specs
	"github.com/kaos-acceptance/kaos-acceptance/internal/cli"
)

func main() { cli.Main() }
