//go:build arm64 || embedded_etcd

package sandbox

import (
	"os"
	"slices"

	"go.etcd.io/etcd/server/v3/etcdmain"
)

// conda-forge has no etcd for arm64, so there it is built in. GOFLAGS=-tags=embedded_etcd tries that elsewhere.
const etcdRole = "kaos-acceptance-etcd"

// Any program that can start a sandbox is its etcd too, as conda-forge has none for arm64.
func init() {
	if len(os.Args) > 1 && os.Args[1] == etcdRole {
		etcdmain.Main(slices.Delete(slices.Clone(os.Args), 1, 2))
		os.Exit(0)
	}
}

func etcdCommand(string) []string {
	self, _ := os.Executable() // its start says what is wrong
	return []string{self, etcdRole}
}
