package archives

import (
	"context"
	"fmt"
	"os/exec"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// lendingImage follows examples/library/server/Dockerfile.
func lendingImage(ctx context.Context, in inputs) (image, error) {
	// pip would write bytecode, without which each start takes seconds more. Importing writes only what is used.
	warm := exec.CommandContext(ctx, in.packages.Bin("python"), "-I", "-c", "import aiohttp, fastmcp.server, psycopg, redis.asyncio, uvicorn")
	if output, err := warm.CombinedOutput(); err != nil {
		return image{}, fmt.Errorf("importing the server's packages: %w\n%s", err, output)
	}

	python := condaLayer(in.python,
		"bin/uv*", "bin/pip*", "*-conda-linux-*", "lib/libpython*", "lib/*tcl*", "lib/*tk*", "site-packages", "ensurepip", "idlelib")

	packages := newLayer()
	sitePackages := in.packages.SitePackages()
	packages.copyTree("/usr/local"+strings.TrimPrefix(sitePackages, string(in.packages)), sitePackages, "_virtualenv.*", "*.pyc.*")

	source := newLayer()
	source.file("/app/server.py", 0o644, in.server)

	return image{
		layers: []*layer{python, packages, source, userLayer("app", 1000, "/home/app")},
		config: v1.Config{
			Env:          []string{pathVariable},
			Cmd:          []string{"python", "server.py"},
			User:         "app",
			WorkingDir:   "/app",
			ExposedPorts: map[string]struct{}{"8000/tcp": {}},
		},
	}, nil
}
