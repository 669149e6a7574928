package isolation

import (
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/property"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/images"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/oci"
)

func TestExpansionFollowsKubernetes(t *testing.T) {
	env := map[string]string{"A": "1", "B": "$(A)"}
	for text, want := range map[string]string{
		"$(A)-$(A)": "1-1", "$(B)": "$(A)", "$(UNSET)": "$(UNSET)", "$$(A)": "$(A)", "$$$(A)": "$1", "$A $(A": "$A $(A", "$": "$",
	} {
		NewWithT(t).Expect(Expand(text, env)).To(Equal(want), text)
	}
}

func TestDoubledDollarsProtectAnyText(t *testing.T) {
	property.Check(t, func(r *rapid.T) {
		text := rapid.StringMatching(`[$()A ]{0,12}`).Draw(r, "text")
		NewWithT(r).Expect(Expand(strings.ReplaceAll(text, "$", "$$"), map[string]string{"A": "1"})).To(Equal(text))
	})
}

func TestACommandComesFromThePodTheImageOrItsEntry(t *testing.T) {
	ofImage := images.Image{Root: &oci.Root{Config: v1.Config{Entrypoint: []string{"entry"}, Cmd: []string{"$(WHO)"}}}}
	mapped := images.Image{Command: []string{"/bin/mapped", "$(PORT)", "$(PORT_81)"}}
	ports := []corev1.ContainerPort{{ContainerPort: 80}, {ContainerPort: 81}}
	for name, c := range map[string]struct {
		image images.Image
		spec  corev1.Container
		want  string
	}{
		"the image's own, as it is":           {ofImage, corev1.Container{}, "entry $(WHO)"},
		"the pod's args replace the image's":  {ofImage, corev1.Container{Args: []string{"$(WHO)"}}, "entry me"},
		"the pod's command drops its CMD too": {ofImage, corev1.Container{Command: []string{"sh"}}, "sh"},
		"an entry replaces the pod's command": {mapped, corev1.Container{Command: []string{"sh"}, Args: []string{"-x"}, Ports: ports}, "/bin/mapped 180 181 -x"},
	} {
		container := Container{Spec: c.spec, Image: c.image, Env: map[string]string{"WHO": "me"}, EditEnv: func(map[string]string) {}}
		program, err := container.Program(Surroundings{
			Port: func(port int32) int { return int(port) + 100 },
			Path: func(word string) string { return word },
		})
		NewWithT(t).Expect(strings.Join(program.Words, " "), err).To(Equal(c.want), name)
	}
}
