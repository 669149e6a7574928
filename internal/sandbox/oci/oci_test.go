package oci

import (
	"archive/tar"
	"bytes"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/property"
)

const script = "#!/bin/sh\necho operator \"$@\"\n"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// imageOf takes a layer for each entry: "name" for the script, or "name -> target" for a link.
func imageOf(platform v1.Platform, config v1.Config, entries ...string) v1.Image {
	image := must(mutate.ConfigFile(empty.Image, &v1.ConfigFile{OS: platform.OS, Architecture: platform.Architecture, Config: config}))
	for _, entry := range entries {
		var layer bytes.Buffer
		files := tar.NewWriter(&layer)
		if name, target, isLink := strings.Cut(entry, " -> "); isLink {
			_ = files.WriteHeader(&tar.Header{Name: name, Linkname: target, Typeflag: tar.TypeSymlink})
		} else {
			_ = files.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(script))})
			_, _ = io.WriteString(files, script)
		}
		_ = files.Close()
		image = must(mutate.AppendLayers(image, must(tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(layer.Bytes())), nil }))))
	}
	return image
}

func entry(words ...string) v1.Config { return v1.Config{Entrypoint: words} }

func saved(t *testing.T, image v1.Image) string {
	file := filepath.Join(t.TempDir(), "image.tar")
	NewWithT(t).Expect(tarball.WriteToFile(file, name.MustParseReference("operator:1"), image)).To(Succeed())
	return file
}

func output(t *testing.T, source, cache string) (string, error) {
	command, err := Program(t.Context(), source, cache, io.Discard)
	if err != nil {
		return "", err
	}
	text, err := exec.Command(command[0], command[1:]...).Output()
	return string(text), err
}

func twoPlatforms(image v1.Image) v1.ImageIndex {
	other := v1.Platform{OS: "windows", Architecture: "arm"}
	return mutate.AppendManifests(empty.Index,
		mutate.IndexAddendum{Add: imageOf(other, entry("/other"), "other"), Descriptor: v1.Descriptor{Platform: &other}},
		mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: &here}})
}

func TestEveryKindOfArchiveGivesItsEntryPoint(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	image := imageOf(here, v1.Config{Entrypoint: []string{"manager", "serve"}, Env: []string{"PATH=/absent:/bin"}}, "opt/real", "usr/bin/manager -> /opt/real", "bin -> usr/bin")
	g.Expect(must(layout.Write(filepath.Join(dir, "layout"), empty.Index)).AppendIndex(twoPlatforms(image))).To(Succeed())
	pack := exec.Command("sh", "-ec", `tar -cf oci.tar -C layout .; gzip <oci.tar >oci.tgz; gzip <"$0" >saved.tgz`, saved(t, image))
	pack.Dir = dir
	g.Expect(pack.Run()).To(Succeed())

	for _, source := range []string{saved(t, image), dir + "/saved.tgz", dir + "/layout", dir + "/oci.tar", dir + "/oci.tgz"} {
		g.Expect(output(t, source, t.TempDir())).To(Equal("operator serve\n"), source)
	}
}

func TestAPrivateImageIsPulledOnceWithDockersCredentials(t *testing.T) {
	g, cache := NewWithT(t), t.TempDir()
	var blobs atomic.Int64
	open := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "open-sesame" {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		} else if r.Method == http.MethodGet && strings.Contains(r.URL.Path, "/blobs/") {
			blobs.Add(1)
		}
		open.ServeHTTP(w, r)
	}))
	defer server.Close()
	host, index := strings.TrimPrefix(server.URL, "http://"), twoPlatforms(imageOf(here, entry("/manager"), "manager"))
	g.Expect(remote.WriteIndex(must(name.ParseReference(host+"/operator:1")), index, remote.WithAuth(&authn.Basic{Username: "me", Password: "open-sesame"}))).To(Succeed())
	t.Setenv("HOME", t.TempDir())
	t.Setenv("DOCKER_CONFIG", t.TempDir())

	g.Expect(output(t, host+"/operator:1", cache)).Error().To(MatchError(ContainSubstring("docker login")))
	login := fmt.Appendf(nil, `{"auths": {%q: {"username": "me", "password": "open-sesame"}}}`, host)
	g.Expect(os.WriteFile(filepath.Join(os.Getenv("DOCKER_CONFIG"), "config.json"), login, 0o600)).To(Succeed())
	g.Expect(output(t, host+"/operator:1", cache)).To(Equal("operator\n"))
	pulled := blobs.Load()
	g.Expect(output(t, host+"/operator:1", cache)).To(Equal("operator\n"))
	g.Expect(blobs.Load()).To(Equal(pulled))
	server.Close()
	g.Expect(output(t, host+"/operator@"+must(index.Digest()).String(), cache)).To(Equal("operator\n"))
}

func TestWhatCannotRunIsRefusedWithItsCause(t *testing.T) {
	file := func(content string, mode os.FileMode) string {
		path := filepath.Join(t.TempDir(), "file")
		NewWithT(t).Expect(os.WriteFile(path, []byte(content), mode)).To(Succeed())
		return path
	}
	forSparc := must(os.ReadFile("/bin/sh"))
	forSparc[18] = 2
	for source, cause := range map[string]string{
		saved(t, imageOf(v1.Platform{OS: here.OS, Architecture: "s390x"}, entry("/manager"), "manager")): "is for the platform " + here.OS + "/s390x",

		saved(t, imageOf(here, entry("/../../bin/sh"), "manager")):            "leaves the image",
		saved(t, imageOf(here, entry("/manager"), "manager -> ../../bin/sh")): "leaves the image",
		saved(t, imageOf(here, entry("/manager"), "manager -> /bin/sh")):      "no such file",
		saved(t, imageOf(here, entry("/manager"), "manager", "../outside")):   "leaves the image",
		saved(t, imageOf(here, entry("/manager"), "manager", ".wh.manager")):  "no such file",
		saved(t, imageOf(here, entry("/a"), "a -> b", "b -> a")):              "loop",
		saved(t, imageOf(here, entry(), "manager")):                           "no entry point",
		file("some text", 0o755): "is no usable archive", file(script, 0o644): "chmod +x", file(string(forSparc), 0o755): "build it for that",
		"bin/manager": "is no file, and no image reference with a tag",
	} {
		NewWithT(t).Expect(output(t, source, t.TempDir())).Error().To(MatchError(ContainSubstring(cause)), source)
	}
}

func TestALinkNeverLeadsOutOfTheImage(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		anyPath := rapid.StringMatching(`/?((a|b|\.\.|\.)/){0,4}(a|b)`)
		headers := map[string]*tar.Header{}
		for _, name := range []string{"/a", "/a/b", "/b/a"} {
			headers[name] = &tar.Header{Typeflag: rapid.SampledFrom([]byte{tar.TypeSymlink, tar.TypeLink, tar.TypeReg}).Draw(t, "type"), Linkname: anyPath.Draw(t, "target")}
		}
		if found, err := follow(headers, anyPath.Draw(t, "path")); err == nil && (found != path.Join("/", found) || headers[found] != nil && headers[found].Typeflag != tar.TypeReg) {
			t.Fatalf("it led to %q", found)
		}
	})
}
