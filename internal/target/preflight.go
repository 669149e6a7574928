package target

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/version"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/kinds"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

// preflightBudget is one time limit for checks that an installation may come between.
type preflightBudget struct {
	left time.Duration
	// leader is for the first answer of an operator that may have to wait for its lease.
	leader time.Duration
}

func (b *preflightBudget) spend(ctx context.Context, check func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, b.left)
	defer cancel()
	defer func(start time.Time) { b.left -= time.Since(start) }(time.Now())
	return check(ctx)
}

func (t *Target) checkAccess(ctx context.Context) error {
	kubernetes, err := t.serverVersion(ctx)
	if err != nil {
		return err
	}
	if t.Sandbox, err = sandbox.Describe(ctx, t.client); err != nil {
		return fmt.Errorf("the API server refuses to read: %w; log in again, or check the kubeconfig", err)
	}
	if t.Platform().Local() {
		t.Limits = timeouts.OnSandbox(t.settings.TimeoutScale)
		t.client.Limits = t.Limits
	}
	t.Components = component.List{{Name: "kubernetes", Version: kubernetes, Real: true}}
	if err := t.Platform().Describe(t); err != nil {
		return err
	}
	if t.settings.Namespace != "" {
		t.Missing[capability.Namespaces] = "E2E_NAMESPACE confines the run to one namespace"
	}
	if tools.InImage() {
		t.Missing[capability.Programs] = "the suite's image has no shell, no kubectl and no kaos CLI"
	}
	if t.Gateway.TokenFile != "" {
		t.Missing[capability.CallerToken] = "every request carries the token of E2E_GATEWAY_TOKEN_FILE"
	}
	if t.settings.Visit != "" {
		return nil
	}
	return t.checkPermissions(ctx)
}

func (t *Target) serverVersion(ctx context.Context) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimRight(t.client.Config.Host, "/")+"/version", nil)
	if err != nil {
		return "", err
	}
	response, err := t.client.HTTP.Transport.RoundTrip(request)
	if err != nil {
		return "", fmt.Errorf("the API server cannot be reached: %w; check that the cluster is up and that this is the right context", err)
	}
	defer response.Body.Close()
	if refusal := refusal(response.StatusCode, response.Header.Get("Location")); refusal != "" {
		return "", fmt.Errorf("the API server %s; log in again, or renew the kubeconfig's credentials", refusal)
	}
	var info version.Info
	if json.NewDecoder(http.MaxBytesReader(nil, response.Body, 1<<16)).Decode(&info) != nil || info.GitVersion == "" {
		return "", fmt.Errorf("the server answers %s, and not as Kubernetes does; check the kubeconfig's server", response.Status)
	}
	return strings.TrimPrefix(info.GitVersion, "v"), nil
}

// refusal describes an answer that no waiting will change, and is "" for any other.
func refusal(status int, location string) string {
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return fmt.Sprintf("answers %d %s", status, http.StatusText(status))
	case status/100 == 3:
		page, _, _ := strings.Cut(location, "?") // a login's query may hold credentials
		return "redirects to " + page + ", probably a login page"
	}
	return ""
}

const writeVerbs = "get list create patch delete"

// checkPermissions asks for what manifests/rbac/role.yaml grants, and for namespaces if the run makes its own.
func (t *Target) checkPermissions(ctx context.Context) error {
	write, read := writeVerbs, "get list"
	needed := [][3]string{
		{"", "secrets", write}, {"", "configmaps", write}, {"", "pods", "list delete"}, {"", "services", "get"},
		{"apps", "deployments", read}, {"gateway.networking.k8s.io", "httproutes", "get"},
	}
	for _, kind := range kinds.All {
		if !kind.Optional {
			needed = append(needed, [3]string{kinds.Group, kind.Plural(), write})
		}
	}
	mend := "run `kaos-acceptance role | kubectl -n " + t.settings.Namespace + " apply -f -`, and bind that Role to this user"
	if t.settings.Namespace == "" {
		needed = append(needed, [3]string{"", "namespaces", "create patch delete"})
		mend = "grant these across the cluster, or set E2E_NAMESPACE to a namespace that has the Role of `kaos-acceptance role`"
	}

	lacking, err := t.lackingPermissions(ctx, needed)
	if lacking != "" {
		return fmt.Errorf("this user lacks permissions on %s; %s", lacking, mend)
	}
	return err
}

// lackingPermissions takes an API group, a resource and its verbs for each need.
func (t *Target) lackingPermissions(ctx context.Context, needed [][3]string) (string, error) {
	var denied sync.Map
	var group errgroup.Group
	for _, need := range needed {
		for verb := range strings.FieldsSeq(need[2]) {
			group.Go(func() error {
				review := &authorizationv1.SelfSubjectAccessReview{
					Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &authorizationv1.ResourceAttributes{
						Namespace: t.settings.Namespace, Group: need[0], Resource: need[1], Verb: verb,
					}},
				}
				err := t.client.Create(ctx, review)
				if err == nil && !review.Status.Allowed {
					denied.Store(need[1], true)
				}
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return "", fmt.Errorf("permissions cannot be checked: %w; log in again, or check the kubeconfig", err)
	}
	var lacking []string
	for _, need := range needed {
		if _, found := denied.Load(need[1]); found {
			lacking = append(lacking, fmt.Sprintf("%s (%s)", need[1], need[2]))
		}
	}
	return strings.Join(lacking, ", "), nil
}

func (t *Target) checkCRDs(ctx context.Context) error {
	need := func(version, plural, fix string) error {
		served, err := t.client.Serves(ctx, version, plural)
		if err == nil && !served {
			return fmt.Errorf("CRD not found: %s in %s; %s", plural, version, fix)
		}
		return err
	}
	for _, kind := range slices.Backward(kinds.All) {
		if err := need(kinds.Group+"/"+kinds.Version, kind.Plural(), "install KAOS, or unset OPERATOR_MANAGED_EXTERNALLY to let the suite do it"); err != nil && !kind.Optional {
			return err
		}
	}
	return need("gateway.networking.k8s.io/v1", "httproutes", "install a Gateway API implementation, as kaos system install --gateway-enabled does")
}
