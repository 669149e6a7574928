// Package pages runs Markdown pages as programs.
package pages

import (
	"context"
	_ "embed"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/shell"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/supervisor"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
)

//go:embed run_notebook.py
var notebookRunner string

// failFast makes any failing command end a script and name its line. The runner for notebooks uses it too.
const failFast = `set -Eeo pipefail; trap 'echo "line $LINENO failed with status $?: $BASH_COMMAND" >&2' ERR; `

var usesCluster = regexp.MustCompile(`\b(kubectl|kaos)\b`)

// A Setting is what a page runs with.
type Setting struct {
	// Dir is a scratch folder, and the page's working folder.
	Dir string
	// Env is added to the user's environment.
	Env      []string
	Limit    time.Duration
	Progress io.Writer
}

// lastFence is the file that a page makes when it comes to its last fence.
func (s Setting) lastFence() string { return filepath.Join(s.Dir, ".last-fence") }

// clusterPrograms gives the folders of kubectl and kaos. It installs those that are not on PATH.
func clusterPrograms(ctx context.Context, cache *tools.Cache) (folders []string, err error) {
	for program, pins := range map[string]string{"kubectl": "kubectl", "kaos": "kaos-cli"} {
		if _, err := exec.LookPath(program); err != nil {
			prefix, err := cache.Install(ctx, pins)
			if err != nil {
				return nil, err
			}
			folders = append(folders, prefix.BinDir())
		}
	}
	return folders, nil
}

// environment puts folders around the user's PATH.
func (s Setting) environment(before, after []string) []string {
	path := strings.Join(slices.Concat(before, filepath.SplitList(os.Getenv("PATH")), after), string(filepath.ListSeparator))
	// Many containers forbid bytecode files, and the kaos CLI would then compile itself at every call.
	return slices.Concat(os.Environ(), s.Env, []string{"PATH=" + path, "PYTHONDONTWRITEBYTECODE=", "IPYTHONDIR=" + filepath.Join(s.Dir, ".ipython")})
}

// command writes the page's script.
func (p Page) command(ctx context.Context, setting Setting) (*exec.Cmd, error) {
	var folders []string
	cache, err := tools.Open(setting.Progress)
	if err == nil && usesCluster.Match(p.source) {
		folders, err = clusterPrograms(ctx, cache)
	}
	if err != nil {
		return nil, err
	}

	file := filepath.Join(setting.Dir, "."+filepath.Base(p.Name))
	cmd, content := exec.Command("bash", file), []byte(failFast+"_last_fence="+shell.Quote(setting.lastFence())+"; "+p.script+"\n")
	if p.Notebook {
		jupytext, err := cache.Install(ctx, "jupytext")
		if err != nil {
			return nil, err
		}
		cmd, content = exec.Command(jupytext.Bin("python"), "-u", "-c", notebookRunner, file, failFast, endOfFence, setting.lastFence()), p.source
	}
	cmd.Dir, cmd.Env = setting.Dir, setting.environment(nil, folders)
	return cmd, os.WriteFile(file, content, 0o600)
}

// Run runs the page. An error ends with its last output, which names the failing line or cell.
func (p Page) Run(ctx context.Context, setting Setting) error {
	cmd, err := p.command(ctx, setting)
	if err != nil {
		return err
	}
	log := filepath.Join(setting.Dir, ".output")
	process, err := supervisor.StartLogged(cmd, log)
	if err != nil {
		return err
	}
	defer process.Kill()
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(setting.Limit):
		return fmt.Errorf("%s passed its time limit of %s. Its output ends:\n%s", p.Name, setting.Limit, supervisor.Tail(log))
	case <-process.Done():
	}
	if process.ExitCode() != 0 {
		return fmt.Errorf("%s failed. Its output ends:\n%s", p.Name, supervisor.Tail(log))
	} else if os.Remove(setting.lastFence()) != nil {
		return fmt.Errorf("%s ended before its last fence, as with exit 0. Its output ends:\n%s", p.Name, supervisor.Tail(log))
	}
	return nil
}
