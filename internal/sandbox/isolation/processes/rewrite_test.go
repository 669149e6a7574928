package processes

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

func TestOnlyPathsUnderAMountAreRewritten(t *testing.T) {
	mounted := paths{"/etc/app": "/local/outer", "/etc/app/keys": "/local/inner"}
	for word, want := range map[string]string{
		"/etc/app": "/local/outer", "/etc/app/keys/a": "/local/inner/a", "--config=/etc/app/c": "--config=/local/outer/c",
		"/etc/apple": "/etc/apple", "see /etc/app": "see /etc/app", "x=/etc/app": "x=/etc/app",
	} {
		NewWithT(t).Expect(mounted.local(word)).To(Equal(want))
	}
}

func TestAFoldersNameStaysTextInAProfileForMacOS(t *testing.T) {
	g := NewWithT(t)
	dir, err := filepath.EvalSymlinks(t.TempDir())
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(os.Mkdir(dir+`/a "b\`, 0o700)).To(Succeed())
	g.Expect(seatbelt(allowance{paths: []string{dir + `/a "b\`}, ports: []int{15001}})).To(HaveSuffix(
		`(allow file-write* (subpath "` + dir + `/a \"b\\"))` + "\n" + `(allow network-outbound (remote tcp "localhost:15001"))`))
}
