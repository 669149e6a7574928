package archives

import (
	"slices"

	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
)

// unusedAtRunTime is what any conda prefix has for compilers and readers. Python's half-written bytecode comes and goes.
var unusedAtRunTime = []string{
	".complete", "conda-meta", "include", "man", "doc", "info", "terminfo", "cmake", "pkgconfig", "*.a", "*.pyc.*",
}

// condaLayer has a prefix's files in /usr/local.
func condaLayer(prefix tools.Prefix, leaveOut ...string) *layer {
	l := newLayer()
	l.copyTree("/usr/local", string(prefix), slices.Concat(unusedAtRunTime, leaveOut)...)
	// The programs have their first path built in, for time zones and certificates.
	l.symlink(string(prefix), "/usr/local")
	if _, found := l.entries["/tmp"]; found { // a tool cache under /tmp must not close that folder
		l.dir("/tmp", 0o1777, 0)
	}
	return l
}
