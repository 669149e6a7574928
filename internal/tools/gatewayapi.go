package tools

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/mod/sumdb/dirhash"
	"sigs.k8s.io/gateway-api/pkg/consts"
)

// gatewayAPISum is the module's hash in go.sum.
const gatewayAPISum = "h1:lKpJa5bGlraC/QeACvCpsHLdmO6y0iKfzVl6gzaFEYc="

// GatewayCRDs returns a folder with the Gateway API's standard CRDs, from that project's Go module.
func (c *Cache) GatewayCRDs(ctx context.Context) (string, error) {
	const module = "sigs.k8s.io/gateway-api"
	prefix, err := c.ensure(ctx, "gateway-api", module+"@"+consts.BundleVersion, func(ctx context.Context, prefix Prefix) error {
		content, err := moduleArchive(ctx, module+"/@v/"+consts.BundleVersion+".zip")
		if err != nil {
			return fmt.Errorf("%w; GOPROXY names another mirror of Go modules", err)
		}
		archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
		if err != nil {
			return err
		}
		var names []string
		for _, file := range archive.File {
			names = append(names, file.Name)
		}
		if sum, _ := dirhash.Hash1(names, func(name string) (io.ReadCloser, error) { return archive.Open(name) }); sum != gatewayAPISum {
			return fmt.Errorf("the archive of %s does not match its checksum", module)
		}
		crds, _ := fs.Sub(archive, module+"@"+consts.BundleVersion+"/config/crd/standard") // a valid name
		return os.CopyFS(string(prefix), crds)
	})
	return string(prefix), err
}

// moduleArchive takes Go's own copy if there is one, and needs no Go.
func moduleArchive(ctx context.Context, path string) ([]byte, error) {
	home, _ := os.UserHomeDir()
	cache := cmp.Or(os.Getenv("GOMODCACHE"), filepath.Join(cmp.Or(os.Getenv("GOPATH"), filepath.Join(home, "go")), "pkg", "mod"))
	if content, err := os.ReadFile(filepath.Join(cache, "cache", "download", path)); err == nil {
		return content, nil
	}
	proxy := cmp.Or(regexp.MustCompile(`^https?://[^,|]+`).FindString(os.Getenv("GOPROXY")), "https://proxy.golang.org")
	return download(ctx, strings.TrimSuffix(proxy, "/")+"/"+path)
}
