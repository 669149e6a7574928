package deploy

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

func TestAnEditIsTakenUpOnceTheDeploymentIsNewer(t *testing.T) {
	g := NewWithT(t)
	at := func(generation int64) *appsv1.Deployment {
		return &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: "here", Name: "modelapi-a", Generation: generation}}
	}
	api := &cluster.Client{Client: fake.NewClientBuilder().WithObjects(at(2)).Build()}
	ref := api.Visit("here").Existing("ModelAPI", "a")

	g.Expect(AwaitEdit(t.Context(), ref, at(1), time.Minute)).To(Succeed())
	g.Expect(AwaitEdit(t.Context(), ref, at(2), time.Millisecond)).To(
		MatchError(MatchRegexp(`Deployment here/modelapi-a.*\sto roll out a generation after 2`)), "as the known failures have it")
}
