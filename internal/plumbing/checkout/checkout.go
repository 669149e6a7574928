// Package checkout finds the folder that relative paths are resolved against.
package checkout

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

const moduleLine = "module github.com/kaos-acceptance/kaos-acceptance"

// Ignore makes Root the working folder inside a checkout too. The packaged command sets it as it starts.
var Ignore bool

// Root is the checkout's root, or the working folder outside a checkout.
// Ginkgo changes folder before it runs a compiled suite, so the command passes the user's folder in E2E_WORKDIR.
func Root() string {
	if dir := os.Getenv("E2E_WORKDIR"); dir != "" {
		return dir
	}
	start, err := os.Getwd()
	if err != nil {
		return "."
	}
	for dir := start; !Ignore && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if IsAt(dir) {
			return dir
		}
	}
	return start
}

// IsAt reports whether dir is the root of a checkout.
func IsAt(dir string) bool {
	mod, _ := os.ReadFile(filepath.Join(dir, "go.mod"))
	return bytes.HasPrefix(mod, []byte(moduleLine))
}

// Short gives a path under the root as a relative one, for people to read.
func Short(path string) string { return strings.TrimPrefix(path, Root()+string(filepath.Separator)) }

// Source shortens the path of one of the suite's own source files, wherever it was built.
func Source(path string) string { return Short(strings.TrimPrefix(path, BuiltFrom()+"/")) }

// BuiltFrom is where the suite's sources were when it was compiled. That may have been on another machine.
func BuiltFrom() string {
	_, self, _, _ := runtime.Caller(0)
	return strings.TrimSuffix(self, "/internal/plumbing/checkout/checkout.go")
}

// Path makes a path from a setting absolute. An empty one stays empty.
func Path(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(Root(), path)
}
