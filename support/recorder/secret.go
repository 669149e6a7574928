package recorder

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
)

// The model takes orders, and gives its records, only with the secret that a Secret beside its pod holds.
const (
	// SecretKey is the key in that Secret, and SecretVariable the pod's variable.
	SecretKey      = "secret"
	SecretVariable = "RECORDER_SECRET"
	// The gateway's own token has the Authorization header.
	secretHeader = "X-Acceptance-Secret"
)

// WithSecret gives a client whose orders the model takes.
func WithSecret(route gateway.Route, secret string) gateway.Route {
	return route.With(secretHeader, secret)
}

// SetSecret fills in a Secret of a bundle.
func SetSecret(bundle *cluster.Bundle, name, secret string) error {
	return bundle.Edit(name, fmt.Sprintf("stringData: {%s: %q}", SecretKey, secret))
}

// ReadSecret reads the secret of a model that another process or an earlier run may have deployed.
func ReadSecret(ctx context.Context, ref cluster.Ref) (string, error) {
	var object corev1.Secret
	if err := ref.Beside(ctx, ref.Name, &object); err != nil {
		return "", fmt.Errorf("reading %s: %w", ref, err)
	}
	secret := string(object.Data[SecretKey])
	redact.Add(secret)
	return secret, nil
}
