// Command prefetch installs the sandbox's tools. It compiles in seconds, so make runs it while the suite itself compiles.
package main

import (
	"context"
	"os"
	"sync"

	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
)

// An error is left for the run to meet again, and explain.
func main() {
	cache, err := tools.Open(os.Stderr)
	if err != nil {
		return
	}
	var installing sync.WaitGroup
	for _, name := range os.Args[1:] {
		installing.Go(func() { _, _ = cache.Install(context.Background(), name) })
	}
	installing.Wait()
}
