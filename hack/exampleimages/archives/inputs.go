package archives

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
)

// inputs are what the images are made of. A prefix's path changes with its pins, so equal inputs need no new build.
type inputs struct {
	postgres tools.Prefix
	redis    tools.Prefix
	python   tools.Prefix
	packages tools.Prefix
	// server is the text of the example's server.
	server string
	// builder is the digest of this package's sources.
	builder string
}

func gather(ctx context.Context, root string, progress io.Writer) (inputs, error) {
	root, err := filepath.Abs(root)
	if err != nil {
		return inputs{}, err
	}
	server, err := os.ReadFile(filepath.Join(root, "examples/library/server/server.py"))
	if err != nil {
		return inputs{}, fmt.Errorf("%s is not the repository's folder: %w", root, err)
	}
	cache, err := tools.Open(progress)
	if err != nil {
		return inputs{}, err
	}
	prefixes := map[string]tools.Prefix{}
	for _, name := range []string{"postgres", "redis", "python", "library"} {
		prefixes[name], err = cache.Install(ctx, name)
		if err != nil {
			return inputs{}, err
		}
	}
	return inputs{
		postgres: prefixes["postgres"],
		redis:    prefixes["redis"],
		python:   prefixes["python"],
		packages: prefixes["library"],
		server:   string(server),
		builder:  tools.Digest(filepath.Join(root, "hack/exampleimages/archives")),
	}, nil
}
