package tools

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
)

// npmProgram installs the one program in a platform's npm package, under the list's name. It needs no Node.
// Each line is "package@version integrity".
func (c *Cache) npmProgram(ctx context.Context, name string, packages []string) (Prefix, error) {
	build := npmBuild(packages)
	if build == "" {
		return "", errors.New(Lacks(name))
	}
	return c.ensure(ctx, name, build, func(ctx context.Context, prefix Prefix) error {
		release, integrity, _ := strings.Cut(build, " ")
		pkg, version, _ := strings.Cut(release, "@")
		registry := strings.TrimSuffix(cmp.Or(os.Getenv("NPM_CONFIG_REGISTRY"), "https://registry.npmjs.org"), "/")
		content, err := download(ctx, fmt.Sprintf("%s/%s/-/%[2]s-%s.tgz", registry, pkg, version))
		if sum := sha512.Sum512(content); err != nil || "sha512-"+base64.StdEncoding.EncodeToString(sum[:]) != integrity {
			return cmp.Or(err, fmt.Errorf("%s does not match its checksum", release))
		}
		unzipped, err := gzip.NewReader(bytes.NewReader(content))
		if err != nil {
			return err
		}
		for archive := tar.NewReader(unzipped); ; {
			if header, err := archive.Next(); err != nil {
				return err
			} else if path.Base(header.Name) == pkg {
				program, err := io.ReadAll(archive)
				return errors.Join(err, os.MkdirAll(prefix.BinDir(), 0o755), os.WriteFile(prefix.Bin(name), program, 0o755))
			}
		}
	})
}

func npmBuild(packages []string) string {
	if i := slices.IndexFunc(packages, func(line string) bool { return strings.Contains(line, runtime.GOOS+"-"+runtime.GOARCH+"@") }); i >= 0 {
		return packages[i]
	}
	return ""
}
