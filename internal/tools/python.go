package tools

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/supervisor"
)

// PythonPackage installs one pip requirement or local folder. A folder is installed again when its files change.
func (c *Cache) PythonPackage(ctx context.Context, name, requirement string) (Prefix, error) {
	if version, found := strings.CutPrefix(requirement, Runtime+"=="); found && isVersion.MatchString(version) {
		return c.runtimeRelease(ctx, name, version)
	}
	revision := ""
	if filepath.IsAbs(requirement) {
		revision = Digest(requirement)
	}
	return c.virtualenv(ctx, name, revision, []string{requirement})
}

func (c *Cache) virtualenv(ctx context.Context, name, revision string, requirements []string, flags ...string) (Prefix, error) {
	python, err := c.Install(ctx, "python")
	if err != nil {
		return "", err
	}
	recipe := fmt.Sprint(python, requirements, revision) + strings.Join(flags, " ")
	return c.ensure(ctx, name, recipe, func(ctx context.Context, prefix Prefix) error {
		install := append([]string{"pip", "install", "--python", prefix.Bin("python")}, flags...)
		if revision != "" {
			install = append(install, "--refresh") // uv would reuse the wheel it built from older sources
		}
		for _, args := range [][]string{
			{"venv", "--no-project", "--python", python.Bin("python"), string(prefix)},
			append(append(install, "--"), requirements...),
		} {
			if _, err := supervisor.Output(ctx, c.uv(python, args...)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *Cache) uv(python Prefix, args ...string) *exec.Cmd {
	cmd := exec.Command(python.Bin("uv"), append([]string{"--quiet", "--cache-dir", c.downloadsOf("uv")}, args...)...)
	cmd.Dir = c.dir
	return cmd
}

// Digest changes with the content of a file or a folder. For any other value it is that of the text.
func Digest(value string) string {
	sum := sha256.New()
	if root, err := filepath.EvalSymlinks(value); err != nil || !filepath.IsAbs(value) {
		fmt.Fprint(sum, value)
	} else {
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return nil //nolint:nilerr // whoever uses the files reports one that cannot be read
			} else if name := entry.Name(); entry.IsDir() && path != root && (name[0] == '.' || name == "__pycache__" || name == "build" || strings.HasSuffix(name, ".egg-info")) {
				return fs.SkipDir
			} else if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				content, _ := os.ReadFile(path)
				fmt.Fprintf(sum, "%s %x\n", strings.TrimPrefix(path, root), sha256.Sum256(content))
			}
			return nil
		})
	}
	return fmt.Sprintf("%.5x", sum.Sum(nil))
}
