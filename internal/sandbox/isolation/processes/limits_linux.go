package processes

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"os"
	"runtime"
	"slices"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/confine"
)

const (
	// Landlock has rules for the network from its version 4, and for signals from 6.
	networkVersion, signalsVersion = 4, 6

	fileWrites   = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	folderWrites = fileWrites | unix.LANDLOCK_ACCESS_FS_REFER |
		unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SYM |
		unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO |
		unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK
)

// harmless are files that any program may write. By the last, PostgreSQL's runner stops being root.
var harmless = []string{"/dev/null", "/dev/zero", "/dev/tty", "/proc/self/uid_map"}

func systemLimits() (func(allowance) confine.Rules, error) {
	version, _, problem := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if problem != 0 {
		return nil, fmt.Errorf("this kernel offers no Landlock: %w", problem)
	}
	if version < networkVersion {
		return nil, fmt.Errorf("this kernel's Landlock, version %d, has no rules for the network; they came with Linux 6.7", version)
	}
	filter, err := onlyTCP()
	return func(allowed allowance) confine.Rules {
		rules := &confine.Landlock{
			Files: folderWrites, Network: unix.LANDLOCK_ACCESS_NET_CONNECT_TCP, Paths: map[string]uint64{}, Ports: allowed.ports, Seccomp: filter,
		}
		if version >= signalsVersion {
			rules.Scopes = unix.LANDLOCK_SCOPE_SIGNAL
		}
		for _, path := range slices.Concat(harmless, allowed.paths) {
			if info, err := os.Stat(path); err == nil && info.IsDir() {
				rules.Paths[path] = folderWrites
			} else if err == nil {
				rules.Paths[path] = fileWrites
			}
		}
		return confine.Rules{Landlock: rules}
	}, err
}

// onlyTCP is a seccomp filter that refuses the sockets for which Landlock has no rule, such as UDP and the machine's Unix sockets.
// It leaves socketpair alone, and netlink, by which a program lists the machine's addresses.
func onlyTCP() (string, error) {
	// These are places in the kernel's seccomp_data, on a little-endian machine.
	const number, architecture, family, kind, protocol = 0, 4, 16, 24, 32
	const kindMask = 0xf
	own := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	load := func(place uint32) bpf.Instruction { return bpf.LoadAbsolute{Off: place, Size: 4} }
	skipIf := func(value uint32) bpf.Instruction { return bpf.JumpIf{Cond: bpf.JumpEqual, Val: value, SkipTrue: 1} }
	skipUnless := func(value uint32) bpf.Instruction { return bpf.JumpIf{Cond: bpf.JumpEqual, Val: value, SkipFalse: 1} }
	allow := bpf.RetConstant{Val: unix.SECCOMP_RET_ALLOW}
	refuse := bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(unix.EACCES)}

	assembled, err := bpf.Assemble([]bpf.Instruction{
		load(architecture), skipIf(own), refuse,
		load(number), skipIf(unix.SYS_SOCKET), allow,
		load(family), skipUnless(unix.AF_NETLINK), allow,
		bpf.JumpIf{Cond: bpf.JumpEqual, Val: unix.AF_INET, SkipTrue: 2}, skipIf(unix.AF_INET6), refuse,
		load(kind), bpf.ALUOpConstant{Op: bpf.ALUOpAnd, Val: kindMask}, skipIf(unix.SOCK_STREAM), refuse,
		load(protocol), skipUnless(0), allow,
		skipUnless(unix.IPPROTO_TCP), allow,
		refuse,
	})
	if err != nil {
		return "", err
	}
	program, err := binary.Append(nil, binary.NativeEndian, assembled)
	return hex.EncodeToString(program), err
}
