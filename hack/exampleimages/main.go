// Command exampleimages writes the images that examples/library names, and an image map for them. It needs no Docker and no root.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/kaos-acceptance/kaos-acceptance/hack/exampleimages/archives"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: exampleimages DIR")
		os.Exit(2)
	}
	if err := archives.Build(context.Background(), ".", os.Args[1], os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "exampleimages:", err)
		os.Exit(1)
	}
}
