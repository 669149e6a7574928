package containers

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	securejoin "github.com/cyphar/filepath-securejoin"
	accounts "github.com/moby/sys/user"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/isolation"
)

// ordinaryUser is that of KAOS's own images.
const ordinaryUser = 65532

type user struct {
	id, group int
	home      string
	// passwd and groups are the container's files of those names.
	passwd, groups string
}

// userOf never gives root. Only one user id can be mapped, so an entry point that starts as root would fail at chown or gosu.
func userOf(pod *corev1.PodSecurityContext, c isolation.Container) (user, error) {
	ofPod := ptr.Deref(pod, corev1.PodSecurityContext{})
	ofContainer := ptr.Deref(c.Spec.SecurityContext, corev1.SecurityContext{})
	u := user{passwd: "root:x:0:0:root:/root:/bin/sh\n", groups: "root:x:0:\n"}
	named, inPlaceOfRoot := "", ordinaryUser
	if root := c.Image.Root; root != nil {
		u.passwd, u.groups = readInImage(root.Dir, "/etc/passwd"), readInImage(root.Dir, "/etc/group")
		named, inPlaceOfRoot = root.Config.User, cmp.Or(root.DataOwner, ordinaryUser)
	}
	if id := cmp.Or(ofContainer.RunAsUser, ofPod.RunAsUser); id != nil {
		named = fmt.Sprint(*id)
	}
	found, err := u.lookUp(named)
	if err == nil && found.Uid == 0 {
		found, err = u.lookUp(fmt.Sprint(inPlaceOfRoot))
	}
	if err != nil {
		return u, fmt.Errorf("the image's user: %w", err)
	}
	u.id = found.Uid
	u.group = int(ptr.Deref(cmp.Or(ofContainer.RunAsGroup, ofPod.RunAsGroup), int64(cmp.Or(found.Gid, found.Uid))))
	u.home = found.Home
	if u.home == "" { // many programs want a name for their user
		u.home = "/home/pod"
		u.passwd += fmt.Sprintf("pod:x:%d:%d::%s:/bin/sh\n", u.id, u.group, u.home)
		u.groups += fmt.Sprintf("pod:x:%d:\n", u.group)
	}
	return u, nil
}

func (u user) lookUp(named string) (*accounts.ExecUser, error) {
	return accounts.GetExecUser(named, nil, strings.NewReader(u.passwd), strings.NewReader(u.groups))
}

// readInImage gives "" for a file that the image lacks, and otherwise whole lines.
func readInImage(root, path string) string {
	local, _ := securejoin.SecureJoin(root, path)
	text, _ := os.ReadFile(local)
	if len(text) == 0 {
		return ""
	}
	return strings.TrimSuffix(string(text), "\n") + "\n"
}
