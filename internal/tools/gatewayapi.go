package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"sigs.k8s.io/gateway-api/pkg/consts"

	"github.com/kaos-acceptance/kaos-acceptance/internal/supervisor"
)

// GatewayCRDs returns a folder with the Gateway API's standard CRDs. They come from
// beside the program in a packaged suite, and otherwise from that project's Go module.
func (c *Cache) GatewayCRDs(ctx context.Context) (string, error) {
	if self, err := os.Executable(); err == nil {
		packaged := filepath.Join(filepath.Dir(self), "gateway-api")
		if _, err := os.Stat(packaged); err == nil {
			return packaged, nil
		}
	}
	module := "sigs.k8s.io/gateway-api@" + consts.BundleVersion
	prefix, err := c.ensure(ctx, "gateway-api", module, func(ctx context.Context, prefix Prefix) error {
		out, err := supervisor.Output(ctx, exec.Command("go", "mod", "download", "-json", module))
		if err != nil {
			return fmt.Errorf("fetching %s with Go: %w", module, err)
		}
		var downloaded struct{ Dir string }
		if err := json.Unmarshal(out, &downloaded); err != nil {
			return err
		}
		return os.CopyFS(string(prefix), os.DirFS(filepath.Join(downloaded.Dir, "config", "crd", "standard")))
	})
	return string(prefix), err
}
