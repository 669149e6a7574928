package target

import (
	"testing"

	. "github.com/onsi/gomega"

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
