package pages

import (
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestTheCLIRunsAgainOnlyIfTheAPIServerTurnedItsReadAway(t *testing.T) {
	const kaos = `#!/bin/sh
port=$(kubectl get svc "$1" 2>/dev/null) || { echo "$1 not found"; exit 1; }
echo "chat at $port"`
	const kubectl = `#!/bin/sh
[ -e asked ] || { touch asked; echo "Error from server ($REASON)" >&2; exit 1; }
echo 8000`
	programs := t.TempDir()
	for name, text := range map[string]string{"kaos": kaos, "kubectl": kubectl} {
		NewWithT(t).Expect(os.WriteFile(filepath.Join(programs, name), []byte(text), 0o700)).To(Succeed())
	}
	t.Setenv("PATH", programs+":"+os.Getenv("PATH"))

	for reason, want := range map[string]Outcome{"ServiceUnavailable": {0, "chat at 8000\n"}, "NotFound": {1, "my agent not found\n"}} {
		setting := Setting{Dir: filepath.Join(t.TempDir(), "pages"), Limit: time.Minute, Progress: io.Discard, Env: []string{"REASON=" + reason}}
		NewWithT(t).Expect(Kaos(t.Context(), setting, "my agent")).To(Equal(want), reason)
	}
}
