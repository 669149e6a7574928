package evidence

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
)

func TestAPodAndItsLogShowNoCredentialOfItsVariables(t *testing.T) {
	g, f := NewWithT(t), &folder{dir: t.TempDir()}
	f.yaml("pod.yaml", &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Image: "shop:1", Env: []corev1.EnvVar{
		{Name: "STORE", Value: "host=pg password=Unseen1"}, {Name: "LICENCE", Value: "Unseen2"}, {Name: "LOG_LEVEL", Value: "DEBUG"},
	}}}}}, nil)
	f.text("pod.log", "Unseen1 was refused", nil)

	g.Expect(os.ReadFile(filepath.Join(f.dir, "pod.yaml"))).To(And(
		Not(ContainSubstring("Unseen")), ContainSubstring("host=pg"), ContainSubstring("value: DEBUG"), ContainSubstring("image: shop:1")))
	g.Expect(os.ReadFile(filepath.Join(f.dir, "pod.log"))).To(BeEquivalentTo("[redacted] was refused\n"))
}
