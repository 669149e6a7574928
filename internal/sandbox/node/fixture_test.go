package node

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	fakecorev1 "k8s.io/client-go/kubernetes/typed/core/v1/fake"
	clienttesting "k8s.io/client-go/testing"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/yaml"
)

// newClient holds what a pod can refer to. A token names its account, audiences and lifetime.
func newClient(g *WithT) *fakecorev1.FakeCoreV1 {
	named := func(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: "ns", Name: name} }
	tracker := clienttesting.NewObjectTracker(scheme.Scheme, scheme.Codecs.UniversalDecoder())
	for _, object := range []runtime.Object{
		&corev1.ConfigMap{ObjectMeta: named("config"), Data: map[string]string{"color": "red"}, BinaryData: map[string][]byte{"raw": []byte("$(color)")}},
		&corev1.Secret{ObjectMeta: named("secret"), Data: map[string][]byte{"color": []byte("blue")}},
		&corev1.ServiceAccount{ObjectMeta: named("default")},
		&corev1.ServiceAccount{ObjectMeta: named("unmounted"), AutomountServiceAccountToken: new(false)},
		&corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "data", UID: "claim-uid"}},
	} {
		g.Expect(tracker.Add(object)).To(Succeed())
	}
	fake := &clienttesting.Fake{}
	fake.AddReactor("create", "serviceaccounts/token", func(action clienttesting.Action) (bool, runtime.Object, error) {
		create := action.(clienttesting.CreateActionImpl)
		request := create.Object.(*authenticationv1.TokenRequest)
		request.Status.Token = fmt.Sprintf("%s %v %ds", create.Name, request.Spec.Audiences, *request.Spec.ExpirationSeconds)
		return true, request, nil
	})
	fake.AddReactor("*", "*", clienttesting.ObjectReaction(tracker))
	return &fakecorev1.FakeCoreV1{Fake: fake}
}

// testPod takes the fields of a pod's spec in YAML's flow style, without the outer braces. No API server adds defaults to them.
func testPod(t *testing.T, spec string) *pod {
	g := NewWithT(t)
	object := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{
		Namespace:   "ns",
		Name:        "demo",
		UID:         "pod-uid",
		Labels:      map[string]string{"tier": "back", "app": "agent"},
		Annotations: map[string]string{"note": `say "hi"`},
	}}
	g.Expect(yaml.UnmarshalStrict([]byte("{"+strings.ReplaceAll(spec, "\t", " ")+"}"), &object.Spec)).To(Succeed())
	n := &Node{
		Config: Config{Client: newClient(g), Dir: t.TempDir(), ProbeScale: func(string) float64 { return 1 }},
		events: record.NewFakeRecorder(100),
	}
	return newPod(t.Context(), n, object, netip.MustParseAddr("10.0.0.7"))
}

// testContainer is "main", the only one of its pod.
func testContainer(t *testing.T, fields string) *container {
	return testPod(t, "containers: [{name: main, "+fields+"}]").containers[0]
}

// events takes the pod's events so far, each as "Type Reason message".
func events(p *pod) []string {
	recorded := p.node.events.(*record.FakeRecorder).Events
	var lines []string
	for len(recorded) > 0 {
		lines = append(lines, <-recorded)
	}
	return lines
}
