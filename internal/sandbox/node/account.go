package node

import (
	"cmp"
	"fmt"

	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/isolation"
)

const (
	defaultAccount = "default"
	tokenSeconds   = 30 * 24 * 60 * 60
)

func (p *pod) account() string { return cmp.Or(p.Spec.ServiceAccountName, defaultAccount) }

// accountToken does the work of the API server's ServiceAccount admission, which is off so that no pod waits for its account.
func (p *pod) accountToken() (token string, mounted bool, err error) {
	account, err := p.node.Client.ServiceAccounts(p.Namespace).Get(p.alive, p.account(), metav1.GetOptions{})
	if apierrors.IsNotFound(err) && p.account() != defaultAccount { // the default one is only late
		return "", false, fmt.Errorf("%w: %s", isolation.ErrNoAccount, p.account())
	}
	if err != nil {
		return "", false, err
	}
	token, err = p.token(authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(tokenSeconds))})
	if err != nil {
		return "", false, err
	}
	automount := cmp.Or(p.Spec.AutomountServiceAccountToken, account.AutomountServiceAccountToken)
	return token, ptr.Deref(automount, true), nil
}

func (p *pod) token(request authenticationv1.TokenRequestSpec) (string, error) {
	accounts := p.node.Client.ServiceAccounts(p.Namespace)
	token, err := accounts.CreateToken(p.alive, p.account(), &authenticationv1.TokenRequest{Spec: request}, metav1.CreateOptions{})
	if err != nil {
		return "", err
	}
	return token.Status.Token, nil
}
