package tools

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/supervisor"
)

const micromambaRelease = "https://github.com/mamba-org/micromamba-releases/releases/download/2.9.0-0"

var condaPlatforms = map[string]string{
	"linux/amd64": "linux-64", "linux/arm64": "linux-aarch64",
	"darwin/amd64": "osx-64", "darwin/arm64": "osx-arm64",
}

// forArchitecture keeps a line that ends in "; ARCHITECTURE" only for that one.
func forArchitecture(lines []string, architecture string) (packages []string) {
	for _, line := range lines {
		if pin, only, _ := strings.Cut(line, " ; "); only == "" || only == architecture {
			packages = append(packages, pin)
		}
	}
	return packages
}

func (c *Cache) condaPrefix(ctx context.Context, name string, packages []string) (Prefix, error) {
	return c.ensure(ctx, name, strings.Join(packages, " "), func(ctx context.Context, prefix Prefix) error {
		manager, err := c.condaManager(ctx)
		if err != nil {
			return err
		}
		args := []string{"create", "--yes", "--quiet", "--prefix", string(prefix), "--override-channels", "--channel", "conda-forge"}
		cmd := exec.Command(manager, append(args, packages...)...)
		cmd.Env = append(os.Environ(), "MAMBA_ROOT_PREFIX="+c.downloadsOf("mamba"))
		// The package cache behind all prefixes is not safe for concurrent use.
		return withLock(ctx, filepath.Join(c.dir, "mamba.lock"), func() error {
			_, err := supervisor.Output(ctx, cmd)
			return err
		})
	})
}

func (c *Cache) condaManager(ctx context.Context) (string, error) {
	for _, name := range []string{"micromamba", "mamba", "conda"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return c.micromamba(ctx)
}

func (c *Cache) micromamba(ctx context.Context) (string, error) {
	url := micromambaRelease + "/micromamba-" + condaPlatforms[runtime.GOOS+"/"+runtime.GOARCH]
	prefix, err := c.ensure(ctx, "micromamba", url, func(ctx context.Context, prefix Prefix) error {
		if err := downloadVerified(ctx, url, prefix.Bin("micromamba")); err != nil {
			return fmt.Errorf("%w; or put micromamba, mamba or conda on PATH", err)
		}
		return nil
	})
	return prefix.Bin("micromamba"), err
}

// downloadVerified saves a program only if it matches the checksum published beside it.
func downloadVerified(ctx context.Context, url, path string) error {
	published, err := download(ctx, url+".sha256")
	if err != nil {
		return err
	}
	program, err := download(ctx, url)
	if err != nil {
		return err
	}
	if digest := sha256.Sum256(program); !strings.HasPrefix(string(published), hex.EncodeToString(digest[:])) {
		return fmt.Errorf("%s does not match its published checksum", url)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, program, 0o755)
}

func download(ctx context.Context, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("GET %s: %s", url, response.Status)
	}
	return io.ReadAll(response.Body)
}
