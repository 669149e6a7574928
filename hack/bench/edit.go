package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
)

// measureEdit times the way from saving a file of a local runtime to one area's verdict, on a sandbox that is up.
func (b *bench) measureEdit(ctx context.Context) error {
	cache, err := tools.Open(os.Stderr)
	if err != nil {
		return err
	}
	pinned, err := cache.Install(ctx, "agent")
	if err != nil {
		return err
	}
	folder := filepath.Join(b.dir, "runtime")
	project := fmt.Appendf(nil, "[project]\nname = 'edited'\nversion = '1'\ndependencies = ['%s==%s']\n", tools.Runtime, pinned.Version(tools.Runtime))
	err = cmp.Or(os.RemoveAll(folder), os.CopyFS(filepath.Join(folder, "pais"), os.DirFS(filepath.Join(pinned.SitePackages(), "pais"))),
		textfile.Write(filepath.Join(folder, "pyproject.toml"), project))
	if err != nil {
		return err
	}
	running, err := sandbox.Start(ctx, sandbox.Options{AgentPackage: folder})
	if err != nil {
		return err
	}
	defer running.Stop()
	for edit := 0; edit < 2 && err == nil; edit++ {
		err = b.time("edit", func() error {
			if err := textfile.Write(filepath.Join(folder, "pais", "edited.py"), fmt.Appendf(nil, "EDIT = %d\n", edit)); err != nil {
				return err
			}
			_, err := b.runGreen(ctx, "edit", append(on(running), "E2E_AGENT_PACKAGE="+folder), "--label-filter=chat")
			return err
		})
	}
	return err
}
