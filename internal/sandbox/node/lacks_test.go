package node

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"
)

func TestWhatTheNodeLacks(t *testing.T) {
	const (
		main   = "containers: [{name: main}], "
		volume = "volume v: it mounts only configMap, secret, downwardAPI, projected, emptyDir and persistentVolumeClaim"
		grpc   = "a grpc probe: it has httpGet, tcpSocket and exec"
	)
	tests := []struct{ spec, want string }{
		{main + "volumes: [{emptyDir: {}}, {persistentVolumeClaim: {}}, {configMap: {}}, {secret: {}}, {downwardAPI: {}}]", ""},
		{main + "volumes: [{projected: {sources: [{serviceAccountToken: {}}, {configMap: {}}, {secret: {}}, {downwardAPI: {}}]}}]", ""},
		{main + "volumes: [{name: v, hostPath: {path: /data}}]", volume},
		{main + "volumes: [{name: v, projected: {sources: [{secret: {}}, {clusterTrustBundle: {}}]}}]", volume},
		{"containers: [{startupProbe: {exec: {}}, readinessProbe: {httpGet: {}}, livenessProbe: {tcpSocket: {}}}]", ""},
		{"containers: [{startupProbe: {grpc: {}}}]", grpc},
		{"containers: [{readinessProbe: {grpc: {}}}]", grpc},
		{"containers: [{livenessProbe: {grpc: {}}}]", grpc},
		{"initContainers: [{name: first}]", ""},
		{"initContainers: [{name: side, restartPolicy: Always}]", "the sidecar side: list it under containers"},
		{"containers: [{lifecycle: {postStart: {}}}]", "a postStart hook: an init container can do its work"},
		{
			"containers: [{env: [{name: A}, {name: B, valueFrom: {fileKeyRef: {}}}]}]",
			"a variable from fileKeyRef: it has secretKeyRef, configMapKeyRef, fieldRef and resourceFieldRef",
		},
	}
	g := NewWithT(t)
	for _, test := range tests {
		g.Expect(testPod(t, test.spec).containers[0].lack()).To(Equal(test.want), test.spec)
	}

	c := testContainer(t, "")
	c.pod.sandboxErr = errors.New("no free port")
	g.Expect(c.lack()).To(Equal("this pod: no free port"))
}
