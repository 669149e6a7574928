//go:build !arm64 && !embedded_etcd

package sandbox

func etcdCommand(pinned string) []string { return []string{pinned} }
