package processes

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// killStrays ends the children that left their container's process group. One is known by its TMPDIR, or by writing to the pod's log.
// It reads /proc, so it finds none on macOS.
func (p *pod) killStrays() {
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range processes {
		env, _ := os.ReadFile(dir + "/environ")
		output, _ := os.Readlink(dir + "/fd/1")
		if bytes.Contains(env, []byte("TMPDIR="+p.home+"\x00")) || strings.HasPrefix(output, p.dir+"/") {
			pid, _ := strconv.Atoi(filepath.Base(dir))
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
}
