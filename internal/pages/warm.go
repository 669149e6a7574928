package pages

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/supervisor"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/confine"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/forkserver"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
)

// warm is an interpreter that has imported the libraries of the pinned CLI, which is most of a command's work. It ends with this process.
var warm struct {
	sync.Mutex
	server *forkserver.Server
}

// startKaos runs the kaos that is on the user's PATH, or else forks the pinned one.
func startKaos(ctx context.Context, cache *tools.Cache, args, env []string, dir, log string) (*supervisor.Process, error) {
	if program, err := exec.LookPath("kaos"); err == nil {
		cmd := exec.Command(program, args...)
		cmd.Dir = dir
		cmd.Env = env
		return supervisor.StartLogged(cmd, log)
	}
	pinned, err := cache.Install(ctx, "kaos-cli")
	if err != nil {
		return nil, err
	}
	server, err := warmServer(pinned, filepath.Join(dir, "warm.log"))
	if err != nil {
		return nil, err
	}
	variables := map[string]string{}
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		variables[name] = value
	}
	process, err := server.Fork(ctx, forkserver.Request{Args: append([]string{pinned.Bin("kaos")}, args...), Env: variables, Dir: dir, Log: log})
	if err != nil {
		return nil, fmt.Errorf("the kaos CLI: %w:\n%s", err, supervisor.Tail(server.Log))
	}
	return process, nil
}

func warmServer(pinned tools.Prefix, log string) (server *forkserver.Server, err error) {
	warm.Lock()
	defer warm.Unlock()
	if warm.server == nil {
		warm.server, err = forkserver.Start(forkserver.Config{
			Python: pinned.Bin("python"), Launch: confine.Launch{Dir: "/"}, Log: log,
			Preload: forkserver.Preload{
				Needs: "kaos_cli.main", Mend: "delete " + string(pinned) + " to have it installed again",
				Forget: []string{"kaos_cli"}, Source: pinned.SitePackages(),
			},
		})
	}
	return warm.server, err
}
