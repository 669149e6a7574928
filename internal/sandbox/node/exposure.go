package node

import (
	"bufio"
	"context"
	"encoding/hex"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const exposureInterval = 2 * time.Second

// watchExposure reports each socket on which a pod listens beyond loopback. It reads /proc, so it sees nothing on macOS.
func (n *Node) watchExposure(ctx context.Context) {
	for pause(ctx, exposureInterval) {
		n.CheckExposure()
	}
}

// CheckExposure looks for such sockets now.
func (n *Node) CheckExposure() {
	n.checking.Lock()
	defer n.checking.Unlock()
	open, fresh := openListeners(), false
	for socket := range open {
		_, seen := n.listeners[socket]
		fresh = fresh || !seen
	}
	if fresh {
		processes, _ := filepath.Glob("/proc/[0-9]*")
		for _, dir := range processes {
			pid, _ := strconv.Atoi(filepath.Base(dir))
			group, _ := syscall.Getpgid(pid)
			if pod, ours := n.groups.Load(group); ours {
				n.reportSockets(dir, pod.(string), open)
			}
		}
	}
	n.listeners = open
}

func (n *Node) reportSockets(processDir, pod string, open map[string]netip.AddrPort) {
	descriptors, _ := filepath.Glob(processDir + "/fd/*")
	for _, descriptor := range descriptors {
		socket, _ := os.Readlink(descriptor)
		if _, seen := n.listeners[socket]; !seen && open[socket].IsValid() {
			n.Exposed(fmt.Sprintf("pod %s listens on %s, BEYOND LOOPBACK, where other machines can reach it; "+
				"make it listen on 127.0.0.1, or run inside `unshare -n`", pod, open[socket]))
		}
	}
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
