// Command e2ectl is kaos-acceptance with relative paths that start at the checkout's root, and no default command.
package main

import (
	_ "github.com/kaos-acceptance/kaos-acceptance/acceptance" // registers the specs
	"github.com/kaos-acceptance/kaos-acceptance/internal/cli"
)

func main() { cli.Main(cli.FromCheckout) }
