// Command prefetch installs the sandbox's tools. It compiles in seconds, so make runs it while the suite itself compiles.
package main

import (
	"context"
	"fmt"
	"os"
	"sync"

	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
)

// An error ends nothing: the run installs what is still missing, and may not need it.
func main() {
	cache, err := tools.Open(os.Stderr)
	if err != nil {
		return
	}
	var installing sync.WaitGroup
	for _, name := range os.Args[1:] {
		installing.Go(func() {
			if _, err := cache.Install(context.Background(), name); err != nil {
				fmt.Fprintln(os.Stderr, "Left for the run to try again:", err)
			}
		})
	}
	installing.Wait()
}
