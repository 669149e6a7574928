package containers

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	securejoin "github.com/cyphar/filepath-securejoin"
	"github.com/moby/sys/mountinfo"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/isolation"
)

// systemPaths are what any program of this machine may need to start. They hold none of the user's data, and no sockets.
var systemPaths = []string{
	"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/sys/devices/system/cpu",
	"/etc/ld.so.cache", "/etc/alternatives", "/etc/ssl/certs", "/etc/ssl/openssl.cnf", "/etc/pki/ca-trust", "/etc/pki/tls/certs",
	"/etc/localtime", "/etc/protocols", "/etc/services", "/etc/mime.types", "/etc/os-release", "/etc/fonts", "/etc/java*",
}

// kernelFolders are never shown, even where the folder above them is.
var kernelFolders = []string{"/dev", "/proc", "/run", "/sys"}

// mounts gives the options with which bubblewrap builds a container's files. folders must be there, if only empty.
func (r *runtime) mounts(c isolation.Container, program isolation.Program, volumes []isolation.Mount, folders []string) ([]string, error) {
	if c.Image.Root != nil {
		return imageMounts(c, volumes, folders)
	}
	v := newView(volumes)
	for _, pattern := range systemPaths {
		paths, _ := filepath.Glob(pattern)
		v.show(readOnly, paths...)
	}
	v.show(readOnly, r.Tools)
	v.show(writable, r.Outputs...)
	if interpreter := c.Image.Interpreter; interpreter != nil {
		v.show(readOnly, interpreter.Preload.Source)
		v.show(scratch, interpreter.Launch.Dir)
	}
	v.show(scratch, sourcesOf(c, program)...)

	options := []string{"--proc", "/proc", "--dev", "/dev", "--perms", "1777", "--dir", "/tmp", "--perms", "1777", "--dir", "/var/tmp"}
	for _, folder := range folders {
		options = append(options, "--dir", v.resolved(folder))
	}
	more, err := v.options(r.State)
	return append(options, more...), err
}

// imageMounts resolves each place inside the image, since bubblewrap would follow an absolute link out of it.
func imageMounts(c isolation.Container, volumes []isolation.Mount, folders []string) ([]string, error) {
	root := c.Image.Root.Dir
	var steps []step
	inside := func(path string) (string, error) {
		local, err := securejoin.SecureJoin(root, path)
		return cmp.Or(strings.TrimPrefix(local, root), "/"), err
	}
	for _, folder := range folders {
		place, err := inside(folder)
		if err != nil {
			return nil, err
		}
		if _, err := os.Stat(filepath.Join(root, place)); err != nil {
			steps = append(steps, step{place, []string{"--dir", place}})
		}
	}
	for _, volume := range volumes {
		place, err := inside(volume.Path)
		if err != nil {
			return nil, err
		}
		steps = append(steps, bindVolume(volume, place))
	}
	options := append([]string{"--overlay-src", root, "--tmp-overlay", "/", "--proc", "/proc", "--dev", "/dev"}, inOrder(steps)...)
	if context := c.Spec.SecurityContext; context != nil && context.ReadOnlyRootFilesystem != nil && *context.ReadOnlyRootFilesystem {
		options = append(options, "--remount-ro", "/")
	}
	return options, nil
}

// A step puts something at a place in the container.
type step struct {
	place   string
	options []string
}

func bindVolume(volume isolation.Mount, place string) step {
	if volume.ReadOnly {
		return step{place, []string{"--ro-bind", volume.Source, place}}
	}
	return step{place, []string{"--bind", volume.Source, place}}
}

// inOrder puts each step after those of the folders above it. At one place, the later step wins.
func inOrder(steps []step) (options []string) {
	slices.SortStableFunc(steps, func(a, b step) int { return cmp.Compare(a.place, b.place) })
	for _, s := range steps {
		options = append(options, s.options...)
	}
	return options
}

func isUnder(path, folder string) bool {
	return path != folder && strings.HasPrefix(path, strings.TrimSuffix(folder, "/")+"/")
}

// An access is how a container has a file or a folder of this machine.
type access int

const (
	readOnly access = iota
	// scratch is an overlay: what the container changes goes with it, and no socket in the folder answers.
	scratch
	writable
)

// A view is the parts of this machine that a container sees, each at its own path.
type view struct {
	volumes []isolation.Mount
	// shown has paths with no link in them, and links those that lead there.
	shown map[string]access
	links map[string]string
}

func newView(volumes []isolation.Mount) *view {
	return &view{volumes: volumes, shown: map[string]access{}, links: map[string]string{}}
}

// show passes over a path that does not exist.
func (v *view) show(how access, paths ...string) {
	for _, path := range paths {
		if resolved, err := filepath.EvalSymlinks(path); err == nil && filepath.IsAbs(path) {
			v.noteLinks(path)
			if _, has := v.shown[resolved]; !has {
				v.shown[resolved] = how
			}
		}
	}
}

// noteLinks follows a path that is known to resolve.
func (v *view) noteLinks(path string) {
	at := "/"
	for name := range strings.SplitSeq(path, "/") {
		at = filepath.Join(at, name)
		target, err := os.Readlink(at)
		if err != nil {
			continue
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(at), target)
		}
		v.noteLinks(target)
		resolved, _ := filepath.EvalSymlinks(at)
		v.links[at], _ = filepath.Rel(filepath.Dir(at), resolved) // bubblewrap would follow an absolute one out of the container
		at = resolved
	}
}

// resolved gives a path that the container sees without its links.
func (v *view) resolved(path string) string {
	for link := range v.links {
		if path == link || isUnder(path, link) {
			if resolved, err := filepath.EvalSymlinks(path); err == nil {
				return resolved
			}
		}
	}
	return path
}

// isInShown is true for a path that comes with a folder above it.
func (v *view) isInShown(path string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(v.shown)), func(folder string) bool { return isUnder(path, folder) })
}

// options hides the sandbox's own folder, which has the administrator's credentials, unless a part of it is shown by name.
func (v *view) options(state string) ([]string, error) {
	state, err := filepath.EvalSymlinks(state)
	if err != nil {
		return nil, err
	}
	mounted, err := mountinfo.GetMounts(nil)
	if err != nil {
		return nil, err
	}
	var steps []step
	if v.isInShown(state) {
		steps = append(steps, step{state, []string{"--tmpfs", state}})
	}
	for path, how := range v.shown {
		if how == writable || isUnder(path, state) || !v.isInShown(path) {
			steps = append(steps, v.steps(path, how, mounted)...)
		}
	}
	for link, target := range v.links {
		if !v.isInShown(link) {
			steps = append(steps, step{link, []string{"--symlink", target, link}})
		}
	}
	for _, volume := range v.volumes {
		steps = append(steps, bindVolume(volume, volume.Path))
	}
	return inOrder(steps), nil
}

func (v *view) steps(path string, how access, mounted []*mountinfo.Info) (steps []step) {
	info, err := os.Lstat(path)
	if err != nil || slices.Contains(kernelFolders, path) || slices.ContainsFunc(v.volumes, func(m isolation.Mount) bool { return m.Path == path }) {
		return nil
	}
	hasVolume := slices.ContainsFunc(v.volumes, func(m isolation.Mount) bool { return isUnder(m.Path, path) })
	hasMount := slices.ContainsFunc(mounted, func(m *mountinfo.Info) bool { return isUnder(m.Mountpoint, path) })
	switch {
	case info.Mode()&os.ModeSymlink != 0:
		target, _ := os.Readlink(path)
		return []step{{path, []string{"--symlink", target, path}}}
	case !info.IsDir() && !info.Mode().IsRegular():
		return nil
	case how == writable:
		return []step{{path, []string{"--bind", path, path}}}
	case !info.IsDir() || how == readOnly && !hasVolume:
		return []step{{path, []string{"--ro-bind", path, path}}}
	case !hasVolume && !hasMount:
		return []step{{path, []string{"--overlay-src", path, "--tmp-overlay", path}}}
	}
	// No volume can be added to a folder that is read-only, and the kernel lays no overlay over one with mounts in it.
	entries, _ := os.ReadDir(path)
	steps = []step{{path, []string{"--dir", path}}}
	for _, entry := range entries {
		steps = append(steps, v.steps(filepath.Join(path, entry.Name()), how, mounted)...)
	}
	return steps
}
