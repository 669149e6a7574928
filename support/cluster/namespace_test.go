package cluster

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
)

func TestANamespaceKeepsItsUIDWhenItsCreationIsRepeated(t *testing.T) {
	made := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespacePrefix + "run-1", UID: "first-try"}}
	g, c := NewWithT(t), &Client{Client: fake.NewClientBuilder().WithObjects(made).Build()}
	namespace, err := c.OpenNamespace(t.Context(), "run", "1", "")
	g.Expect(err).NotTo(HaveOccurred())
	defer namespace.stop()
	g.Expect(namespace.Mark().UID).To(Equal(made.UID))
}
