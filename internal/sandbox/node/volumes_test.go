package node

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	fakecorev1 "k8s.io/client-go/kubernetes/typed/core/v1/fake"
	"k8s.io/client-go/tools/cache"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/isolation"
)

// mounting gives a container with one volume, "v", at /mnt.
func mounting(t *testing.T, volume, mount string) *container {
	spec := "volumes: [{name: v, " + volume + "}], containers: [{name: main, volumeMounts: [{name: v, mountPath: /mnt, " + mount + "}]}]"
	return testPod(t, spec).containers[0]
}

// filesIn lists each file as "path mode content".
func filesIn(g *WithT, dir string) []string {
	var files []string
	g.Expect(fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, path))
		files = append(files, fmt.Sprintf("%s %o %s", path, info.Mode(), content))
		return err
	})).To(Succeed())
	return files
}

func TestTheFilesOfAVolume(t *testing.T) {
	tests := map[string]struct {
		volume string
		want   []string
	}{
		"an emptyDir":        {"emptyDir: {}", nil},
		"a ConfigMap":        {"configMap: {name: config, defaultMode: 0644}", []string{"color 644 red", "raw 644 $(color)"}},
		"a Secret":           {"secret: {secretName: secret, defaultMode: 0440}", []string{"color 440 blue"}},
		"chosen keys":        {"configMap: {name: config, defaultMode: 0644, items: [{key: color, path: a/b, mode: 0755}]}", []string{"a/b 755 red"}},
		"its owner can read": {"secret: {secretName: secret, defaultMode: 0040}", []string{"color 440 blue"}},
		"an optional source": {"secret: {secretName: gone, optional: true, items: [{key: color, path: a}]}", nil},
		"an optional key": {
			"secret: {secretName: secret, defaultMode: 0644, optional: true, items: [{key: gone, path: a}, {key: color, path: b}]}",
			[]string{"b 644 blue"},
		},
		"the downward API": {
			`downwardAPI: {defaultMode: 0644, items: [
				{path: name, fieldRef: {fieldPath: metadata.name}}, {path: cpu, resourceFieldRef: {containerName: main, resource: limits.cpu}}]}`,
			[]string{"cpu 644 2", "name 644 demo"},
		},
		"several sources": {
			`projected: {defaultMode: 0600, sources: [
				{secret: {name: secret}}, {serviceAccountToken: {path: token, audience: gateway, expirationSeconds: 3600}}]}`,
			[]string{"color 600 blue", "token 600 default [gateway] 3600s"},
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			mounts, err := mounting(t, test.volume, "").mountVolumes(nil)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(filesIn(g, mounts[0].Source)).To(Equal(test.want))
		})
	}
}

func TestWhatAContainerMounts(t *testing.T) {
	const config = "configMap: {name: config, defaultMode: 0644}"
	tests := map[string]struct {
		volume, mount, source string
		readOnly              bool
	}{
		"an emptyDir":        {volume: "emptyDir: {}", source: "pod-uid/volumes/v"},
		"a read-only one":    {volume: "emptyDir: {}", mount: "readOnly: true", source: "pod-uid/volumes/v", readOnly: true},
		"a new subPath":      {volume: "emptyDir: {}", mount: "subPath: a/b", source: "pod-uid/volumes/v/a/b"},
		"a subPathExpr":      {volume: "emptyDir: {}", mount: "subPathExpr: $(DIR)/b", source: "pod-uid/volumes/v/logs/b"},
		"a ConfigMap":        {volume: config, source: "pod-uid/volumes/v", readOnly: true},
		"one of its files":   {volume: config, mount: "subPath: color", source: "pod-uid/volumes/v/color", readOnly: true},
		"a claim, by its ID": {volume: "persistentVolumeClaim: {claimName: data}", source: "claims/claim-uid"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			c := mounting(t, test.volume, test.mount)
			want := isolation.Mount{Source: filepath.Join(c.pod.node.Dir, test.source), Path: "/mnt", ReadOnly: test.readOnly}
			g.Expect(c.mountVolumes(map[string]string{"DIR": "logs"})).To(ConsistOf(want))
			g.Expect(want.Source).To(BeAnExistingFile())
		})
	}
}

func TestAVolumeThatCannotBeMounted(t *testing.T) {
	tests := []struct{ volume, mount, want string }{
		{"configMap: {name: gone}", "", `volume v: configmaps "gone" not found`},
		{"secret: {secretName: gone, items: [{key: color, path: a}]}", "", `volume v: secrets "gone" not found`},
		{"secret: {secretName: secret, items: [{key: gone, path: a}]}", "", "volume v: its source has no key gone"},
		{"persistentVolumeClaim: {claimName: gone}", "", `volume v: persistentvolumeclaims "gone" not found`},
		{"emptyDir: {}", "subPathExpr: $(DIR)", "volume v: the subPath ../other leaves it"},
	}
	for _, test := range tests {
		_, err := mounting(t, test.volume, test.mount).mountVolumes(map[string]string{"DIR": "../other"})
		NewWithT(t).Expect(err).To(MatchError(test.want))
	}
}

func TestAClaimIsBoundAndItsFolderGoesWithIt(t *testing.T) {
	g := NewWithT(t)
	p := testPod(t, "")
	dir, err := p.bindClaim("data")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(dir).To(BeADirectory())
	claim, err := p.node.Client.PersistentVolumeClaims("ns").Get(t.Context(), "data", metav1.GetOptions{})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(claim.Status.Phase).To(Equal(corev1.ClaimBound))

	p.node.dropClaim(cache.DeletedFinalStateUnknown{Obj: claim})
	g.Expect(dir).NotTo(BeAnExistingFile())
}

func TestAProjectedTokenIsRenewedFourTimesInItsLife(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		c := mounting(t, "projected: {defaultMode: 0600, sources: [{serviceAccountToken: {path: token, expirationSeconds: 3600}}]}", "")
		for range 2 { // a restart adds no token
			g.Expect(c.mountVolumes(nil)).To(HaveLen(1))
		}
		time.Sleep(time.Hour) // on synctest's clock
		synctest.Wait()
		g.Expect(c.pod.node.Client.(*fakecorev1.FakeCoreV1).Fake.Actions()).To(HaveLen(1 + 4))
	})
}
