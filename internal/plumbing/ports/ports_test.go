package ports

import (
	"net"
	"testing"

	. "github.com/onsi/gomega"
)

func TestTwoPoolsShareNoPortAndSkipOnesInUse(t *testing.T) {
	g := NewWithT(t)
	var a, b Pool
	defer a.Close()
	defer b.Close()
	first, err := a.Take()
	g.Expect(err).NotTo(HaveOccurred())
	stranger, err := net.Listen("tcp", Address(a.free[0]))
	g.Expect(err).NotTo(HaveOccurred())
	defer stranger.Close()

	taken := map[int]bool{first: true, a.free[0]: true}
	for range blockSize + 1 {
		for _, pool := range []*Pool{&a, &b} {
			port, err := pool.Take()
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(taken[port]).To(BeFalse(), "port %d again", port)
			taken[port] = true
		}
	}
}
