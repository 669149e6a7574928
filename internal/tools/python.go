package tools

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/supervisor"
)

// PythonPackage installs one pip requirement or local folder. A folder is installed again when its files change.
func (c *Cache) PythonPackage(ctx context.Context, name, requirement string) (Prefix, error) {
	var revision strings.Builder
	if filepath.IsAbs(requirement) {
		if err := describeFiles(&revision, requirement); err != nil {
			return "", err
		}
	}
	return c.virtualenv(ctx, name, revision.String(), []string{requirement})
}

func (c *Cache) virtualenv(ctx context.Context, name, revision string, requirements []string) (Prefix, error) {
	python, err := c.Install(ctx, "python")
	if err != nil {
		return "", err
	}
	recipe := fmt.Sprint(python, requirements, revision)
	return c.ensure(ctx, name, recipe, func(ctx context.Context, prefix Prefix) error {
		install := []string{"pip", "install", "--python", prefix.Bin("python")}
		if revision != "" {
			install = append(install, "--refresh") // uv would reuse the wheel it built from older sources
		}
		for _, args := range [][]string{
			{"venv", "--no-project", "--python", python.Bin("python"), string(prefix)},
			append(append(install, "--"), requirements...),
		} {
			cmd := exec.Command(python.Bin("uv"), append([]string{"--quiet", "--cache-dir", filepath.Join(c.dir, "uv")}, args...)...)
			cmd.Dir = c.dir
			if _, err := supervisor.Output(ctx, cmd); err != nil {
				return err
			}
		}
		return nil
	})
}

func describeFiles(out *strings.Builder, root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if name := entry.Name(); entry.IsDir() {
			generated := name[0] == '.' || name == "__pycache__" || name == "build" || strings.HasSuffix(name, ".egg-info")
			if generated && path != root {
				return fs.SkipDir
			}
			return nil
		}
		info, err := os.Lstat(path)
		if err == nil {
			fmt.Fprintln(out, path, info.Size(), info.ModTime().UnixNano())
		}
		return err
	})
}
