package main

import (
	"context"
	"errors"
	"os"
	"os/exec"

	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/supervisor"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
)

// measureFloor times the two things that no sandbox can do without, each alone on the machine.
func (b *bench) measureFloor(ctx context.Context) error {
	cache, err := tools.Open(os.Stderr)
	if err != nil {
		return err
	}
	controlPlane, planeErr := cache.Install(ctx, "control-plane")
	liteLLM, liteLLMErr := cache.Install(ctx, "litellm")
	if err := errors.Join(planeErr, liteLLMErr); err != nil {
		return err
	}

	bare := &envtest.Environment{BinaryAssetsDirectory: controlPlane.BinDir(), UseExistingCluster: new(false)}
	bare.ControlPlane.GetAPIServer().Configure().Set("advertise-address", "198.18.0.1").Set("endpoint-reconciler-type", "none")
	err = b.time("envtest_start", func() error {
		_, err := bare.Start()
		return err
	})
	if err := errors.Join(err, bare.Stop()); err != nil {
		return err
	}
	return b.time("litellm_import", func() error {
		cmd := exec.Command(liteLLM.Bin("python"), "-I", "-c", "import litellm.proxy.proxy_server")
		cmd.Env = []string{"LITELLM_LOCAL_MODEL_COST_MAP=True", "LITELLM_MODE=PRODUCTION"}
		_, err := supervisor.Output(ctx, cmd)
		return err
	})
}
