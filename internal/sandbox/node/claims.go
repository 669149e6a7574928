package node

import (
	"os"
	"path/filepath"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"
)

// claimDir is the folder that stands for a PersistentVolumeClaim. It lasts as long as the claim.
func (n *Node) claimDir(uid types.UID) string { return filepath.Join(n.Dir, "claims", string(uid)) }

func (p *pod) bindClaim(name string) (string, error) {
	claims := p.node.Client.PersistentVolumeClaims(p.Namespace)
	claim, err := claims.Patch(p.alive, name, types.MergePatchType, []byte(`{"status": {"phase": "Bound"}}`), metav1.PatchOptions{}, "status")
	if err != nil {
		return "", err
	}
	dir := p.node.claimDir(claim.UID)
	return dir, os.MkdirAll(dir, 0o700)
}

func (n *Node) dropClaim(object any) {
	if tombstone, ok := object.(cache.DeletedFinalStateUnknown); ok {
		object = tombstone.Obj
	}
	_ = os.RemoveAll(n.claimDir(object.(*corev1.PersistentVolumeClaim).UID)) // the sandbox's folder goes as a whole in the end
}
