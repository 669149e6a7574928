package archives

import "fmt"

const (
	basePasswd = "root:x:0:0:root:/root:/bin/bash\nnobody:x:65534:65534:nobody:/nonexistent:/bin/false\n"
	baseGroup  = "root:x:0:\nnogroup:x:65534:\n"
)

// serviceID is the user and the group of the official PostgreSQL and Redis images.
const serviceID = 999

// userLayer replaces the base's users and groups by lists with one more of each, as useradd does.
func userLayer(name string, id int, home string) *layer {
	l := newLayer()
	l.file("/etc/passwd", 0o644, basePasswd+fmt.Sprintf("%s:x:%d:%d::%s:/bin/sh\n", name, id, id, home))
	l.file("/etc/group", 0o644, baseGroup+fmt.Sprintf("%s:x:%d:\n", name, id))
	return l
}
