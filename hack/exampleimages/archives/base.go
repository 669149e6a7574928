package archives

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

const pathVariable = "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// basePrograms serve the entry points, initdb, and a pod's own commands.
var basePrograms = []string{
	"bash", "cat", "chmod", "chown", "cp", "date", "env", "find", "grep", "head", "id", "ln", "locale", "ls",
	"mkdir", "mv", "rm", "sed", "setpriv", "sleep", "stat", "tail", "touch", "true", "false", "uname",
}

// glibcParts lie beside libc. The base's programs do not link them, but those built for an older glibc do.
var glibcParts = []string{
	"libdl.so.2", "libm.so.6", "libnss_dns.so.2", "libnss_files.so.2", "libpthread.so.0", "libresolv.so.2", "librt.so.1", "libutil.so.1",
}

// linkedFile finds a library or the loader in ldd's output.
var linkedFile = regexp.MustCompile(`(/\S+) \(0x`)

// baseLayer stands for a distribution's slim image.
func baseLayer(ctx context.Context) (v1.Layer, error) {
	l := newLayer()
	for _, dir := range []string{"/dev", "/home", "/proc", "/root", "/run", "/sys"} {
		l.dir(dir, 0o755, 0)
	}
	l.dir("/tmp", 0o1777, 0)
	l.dir("/var/tmp", 0o1777, 0)
	l.symlink("/var/run", "/run")
	l.symlink("/bin", "usr/bin")
	l.symlink("/usr/bin/sh", "bash")
	l.file("/etc/passwd", 0o644, basePasswd)
	l.file("/etc/group", 0o644, baseGroup)
	l.file("/etc/nsswitch.conf", 0o644, "passwd: files\ngroup: files\nhosts: files dns\n")

	var programs []string
	for _, name := range basePrograms {
		program, err := exec.LookPath(name)
		if err != nil {
			return nil, fmt.Errorf("the images take %s from this machine: %w", name, err)
		}
		l.copyFile("/usr/bin/"+name, program)
		programs = append(programs, program)
	}
	libraries, err := librariesOf(ctx, programs)
	if err != nil {
		return nil, err
	}
	for library := range libraries {
		l.copyFile(library, library)
	}
	return l.pack()
}

func librariesOf(ctx context.Context, programs []string) (map[string]bool, error) {
	ldd := exec.CommandContext(ctx, "ldd", programs...)
	ldd.Env = []string{pathVariable} // the user's LD_LIBRARY_PATH would name folders that no image searches
	listing, err := ldd.CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("ldd: %w\n%s", err, listing)
	}
	libraries := map[string]bool{}
	libcDir := ""
	for _, match := range linkedFile.FindAllStringSubmatch(string(listing), -1) {
		library := match[1]
		libraries[library] = true
		if filepath.Base(library) == "libc.so.6" {
			libcDir = filepath.Dir(library)
		}
	}
	if libcDir == "" {
		return nil, fmt.Errorf("the images need glibc, and this machine's programs link:\n%s", listing)
	}
	for _, part := range glibcParts {
		library := filepath.Join(libcDir, part)
		if _, err := os.Stat(library); err == nil { // a newer glibc has some of them inside libc
			libraries[library] = true
		}
	}
	return libraries, nil
}
