package processes

import (
	"bufio"
	"context"
	"encoding/hex"
	"fmt"
	"maps"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/podnet"
)

const exposureInterval = 2 * time.Second

// A Warner keeps what the user must know of a pod, for as long as that is there.
type Warner interface {
	Warn(about, warning string)
	WithdrawWarning(about string)
}

// exposure reports each pod that listens beyond loopback. It reads /proc, so it sees nothing on macOS.
type exposure struct {
	warner Warner
	// groups has the pod of each running container's process group.
	groups sync.Map

	mu   sync.Mutex
	seen map[string]netip.AddrPort
}

func (e *exposure) watch(ctx context.Context) {
	wait.UntilWithContext(ctx, func(context.Context) { e.check() }, exposureInterval)
}

func (e *exposure) check() {
	e.mu.Lock()
	defer e.mu.Unlock()
	open := openListeners()
	fresh := maps.Clone(open)
	maps.DeleteFunc(fresh, func(socket string, _ netip.AddrPort) bool { return e.seen[socket].IsValid() })
	e.seen = open
	if len(fresh) == 0 {
		return
	}
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range processes {
		pid, _ := strconv.Atoi(filepath.Base(dir))
		group, _ := syscall.Getpgid(pid)
		if pod, ours := e.groups.Load(group); ours {
			e.report(dir, pod.(*podnet.Pod), fresh)
		}
	}
}

func (e *exposure) report(processDir string, pod *podnet.Pod, sockets map[string]netip.AddrPort) {
	descriptors, _ := filepath.Glob(processDir + "/fd/*")
	for _, descriptor := range descriptors {
		socket, _ := os.Readlink(descriptor)
		if address, found := sockets[socket]; found {
			e.warner.Warn(string(pod.UID), fmt.Sprintf("pod %s/%s listens on %s, BEYOND LOOPBACK, where other machines can reach it; "+
				"make it listen on 127.0.0.1:$(PORT), or use --isolation=containers", pod.Namespace, pod.Name, address))
		}
	}
}

func (e *exposure) forget(pod *podnet.Pod) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.warner.WithdrawWarning(string(pod.UID))
}

// openListeners gives the TCP listeners that are not on loopback, by the name that /proc/PID/fd has for them.
func openListeners() map[string]netip.AddrPort {
	found := map[string]netip.AddrPort{}
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		file, err := os.Open(table)
		if err != nil {
			continue
		}
		rows := bufio.NewScanner(file)
		for rows.Scan(); rows.Scan(); {
			fields := strings.Fields(rows.Text())
			if len(fields) < 10 || fields[3] != "0A" { // listeners come first, and thousands of closed connections after them
				break
			}
			if address := parseAddress(fields[1]); !address.Addr().Unmap().IsLoopback() {
				found["socket:["+fields[9]+"]"] = address
			}
		}
		_ = file.Close()
	}
	return found
}

// parseAddress reads the kernel's form: the address in little-endian words, then the port, all in hexadecimal.
func parseAddress(text string) netip.AddrPort {
	host, portText, _ := strings.Cut(text, ":")
	raw, _ := hex.DecodeString(host)
	for word := range slices.Chunk(raw, 4) {
		slices.Reverse(word)
	}
	address, _ := netip.AddrFromSlice(raw)
	port, _ := strconv.ParseUint(portText, 16, 16)
	return netip.AddrPortFrom(address, uint16(port))
}
