package integration

import (
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

// family lists a process and its descendants, each with its command line.
func family(pid string) map[string]string {
	command, _ := os.ReadFile("/proc/" + pid + "/cmdline")
	found := map[string]string{pid: string(command)}
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			maps.Copy(found, family(child))
		}
	}
	return found
}

func (j job) family() map[string]string { return family(strconv.Itoa(j.cmd.Process.Pid)) }

// expectGone fails if any of the processes still runs after ten seconds. A zombie has no command line.
func (j job) expectGone(processes map[string]string) {
	j.t.Helper()
	j.Eventually(func() (left []string) {
		for pid, command := range processes {
			if command != "" && family(pid)[pid] == command {
				left = append(left, command)
			}
		}
		return left
	}).WithTimeout(10 * time.Second).Should(BeEmpty())
}

func (u user) startWaiting() job {
	_ = os.Remove(u.path("waiting"))
	j := u.faulty("--procs=2", "--focus=waits until it is stopped")
	u.Eventually(u.path).WithArguments("waiting").Should(BeAnExistingFile(), j.output)
	return j
}

func TestNoProcessOutlivesASignal(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("bin/micromamba", "#!/bin/sh\nsleep 600\n")
	installing := u.with("E2E_CACHE="+u.path("cache"), "PATH="+u.path("bin")+":/usr/bin:/bin")
	until := func(j job, program string) job {
		u.Eventually(j.family).Should(ContainElement(ContainSubstring(program)), j.output)
		return j
	}
	for i, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL} {
		for phase, start := range []func() job{
			func() job { return until(installing.suite(), "sleep") },
			func() job { return until(u.suite(), "kube-apiserver") },
			u.startWaiting,
		} {
			if phase != i && !wholeRuns() { // each signal and each phase is still tried once
				continue
			}
			j := start()
			processes := j.family()
			if signal == syscall.SIGINT {
				j.signalGroup(signal) // as a terminal sends it
			} else {
				u.Expect(j.cmd.Process.Signal(signal)).To(Succeed())
			}
			j.expectGone(processes)
			j.fails()
		}
	}
}

func TestTheNextRunRemovesWhatASwitchedOffMachineLeft(t *testing.T) {
	takesLong(t)
	t.Parallel()
	u := newUser(t)
	killed := u.startWaiting()
	processes := killed.family()
	for _, stop := range []syscall.Signal{syscall.SIGSTOP, syscall.SIGKILL} { // all at once, as when the machine is switched off
		for pid := range processes {
			id, _ := strconv.Atoi(pid)
			_ = syscall.Kill(id, stop)
		}
	}
	killed.expectGone(processes)
	u.Expect(filepath.Glob(u.path("kaos-sandbox-*"))).To(HaveLen(1))
	u.Expect(u.result().Problem).To(HavePrefix("this run has not finished"))
	u.suite(oneQuickSpec).succeeds()
	u.Expect(filepath.Glob(u.path("kaos-sandbox-*"))).To(BeEmpty())
}

func TestTwoSandboxesRunSideBySideAndEachNamesThePartItLost(t *testing.T) {
	takesLong(t)
	t.Parallel()
	jobs := map[[2]string]job{{"bin/kube-apiserver", "API server"}: newUser(t).startWaiting(), {"bin/traefik", "gateway"}: newUser(t).startWaiting()}
	for part, j := range jobs {
		processes := j.family()
		for pid, command := range processes {
			if id, _ := strconv.Atoi(pid); strings.Contains(command, part[0]) {
				j.Expect(syscall.Kill(id, syscall.SIGKILL)).To(Succeed())
			}
		}
		j.expectGone(processes)
		j.fails()
		j.Expect(j.result().Problem).To(HavePrefix("the sandbox's " + part[1] + " stopped"))
	}
}
