package target

import (
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/kaos-acceptance/kaos-acceptance/support/component"
)

func TestAVersionComesFromATagOrIsSaidToBeUnknown(t *testing.T) {
	for image, want := range map[string]string{
		"axsauze/kaos-agent:0.8.4": "0.8.4", "host:5001/kaos-operator:v0.1.4-dev": "0.1.4-dev", "litellm:main-v1.82.6@sha256:ab": "1.82.6",
		"litellm:main-stable": component.Unknown, "host:5001/agent": component.Unknown, "agent@sha256:ab": component.Unknown,
	} {
		NewWithT(t).Expect(fromImage(component.Agent, image).Version).To(Equal(want), image)
	}
	NewWithT(t).Expect(component.List{fromImage(component.Agent, "agent:latest")}.String()).To(ContainSubstring("the tag of agent:latest gives none"))
}

func TestAChartsLabelsCorrectItsDevTags(t *testing.T) {
	for _, c := range []struct{ label, operatorTag, imageTag, want string }{
		{"kaos-operator-0.8.4", "0.7.8-dev", "0.7.8-dev", "0.8.4"},
		{"kaos-operator-0.8.4", "0.8.4-dev", "0.8.4-dev", "0.8.4"},
		{"kaos-operator-0.8.4", "0.8.4-dev", "0.4.8-dev", "0.4.8-dev"}, // the stale memory service
		{"kaos-operator-0.8.4", "0.7.0", "0.7.0", "0.7.0"},             // somebody chose it
		{"kaos-operator-0.8.4", "0.8.5-dev", "0.8.5-dev", "0.8.5-dev"}, // a build of their own
		{"kaos-operator-0.8.4", "latest", "latest", component.Unknown},
		{"", "0.7.8-dev", "0.7.8-dev", "0.7.8-dev"},
	} {
		operator := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"helm.sh/chart": c.label}}}
		operator.Spec.Template.Spec.Containers = []corev1.Container{{Image: "kaos-operator:" + c.operatorTag}}
		NewWithT(t).Expect(chartOf(operator).describe(component.Agent, "image:"+c.imageTag).Version).To(Equal(c.want), "%+v", c)
	}
}

func TestAChartsStaleImagesAreReplaced(t *testing.T) {
	g := NewWithT(t)
	var chart chartImages
	g.Expect(yaml.Unmarshal([]byte(`{controllerManager: {manager: {image: {tag: 0.7.8-dev}}}, defaultImages: {
		agentRuntime: "agent:0.7.8-dev", memoryService: "host:5000/memory:0.4.8-dev", litellm: "litellm:main-stable", ollama: "ollama:latest"}}`), &chart)).To(Succeed())
	g.Expect(yaml.Marshal(chart.mended("0.8.4"))).To(MatchYAML(`{controllerManager: {manager: {image: {tag: 0.8.4}}},
		defaultImages: {agentRuntime: "agent:0.8.4", memoryService: "host:5000/memory:0.8.4", litellm: "litellm:main-v1.82.6-nightly"}}`))
	g.Expect(yaml.Marshal(chart.mended(""))).To(MatchYAML(`{defaultImages: {memoryService: "host:5000/memory:0.7.8-dev", litellm: "litellm:main-v1.82.6-nightly"}}`))
	g.Expect(yaml.Marshal(chartImages{}.mended("0.8.4"))).To(MatchYAML(`{}`))
}
