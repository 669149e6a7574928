package target

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/supervisor"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/kinds"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

const (
	releaseName      = "kaos"
	releaseNamespace = "kaos-system"
	// installerLabel is not cluster.RunLabel, which would make a sweep delete Helm's record.
	installerLabel  = "kaos-acceptance/installed-by"
	chartRepository = "https://axsaucedo.github.io/kaos/charts"
)

// A Release is an installation of KAOS's chart.
type Release struct {
	Access Access
	// Chart is a path or a reference. "" is KAOS's published chart.
	Chart      string
	ValuesFile string
	// Version picks a published chart's, and Repository is a mirror to take it from. Either may be "".
	Version, Repository string
	// Set holds name=value pairs that win over the values file.
	Set    []string
	Out    io.Writer
	Limits timeouts.Limits
	// Run labels the release, so that a run can tell its own from one that was there before.
	Run string
}

// NewRelease is the installation that the settings ask for.
func NewRelease(s settings.Settings, access Access, set []string, out io.Writer) *Release {
	return &Release{
		Access:     access,
		Chart:      s.Chart,
		Version:    s.KAOS,
		Repository: s.ChartRepository,
		ValuesFile: s.HelmValues,
		Set:        set,
		Out:        out,
		Limits:     s.Limits(),
	}
}

// Install applies the chart's CRDs server-side, installs it, and waits for the operator's pod.
func (r *Release) Install(ctx context.Context) error {
	return r.apply(ctx, "install", "--create-namespace")
}

// Replace upgrades the installed release to this one. The old operator goes first: on the sandbox two would not share a lease.
func (r *Release) Replace(ctx context.Context) error {
	c, err := r.Access.Connect(r.Limits)
	if err != nil {
		return err
	}
	if operator, err := FindOperator(ctx, c); operator == nil {
		return errors.Join(errors.New("there is no operator to upgrade"), err)
	}
	if err := stopOperator(ctx, c); err != nil {
		return err
	}
	return r.apply(ctx, "upgrade", "--reset-values")
}

// stopOperator deletes its Deployment, if there is one, and waits until its pods have gone.
func stopOperator(ctx context.Context, c *cluster.Client) error {
	operator, err := FindOperator(ctx, c)
	if operator == nil {
		return err
	}
	if err := c.Delete(ctx, operator, client.PropagationPolicy(metav1.DeletePropagationForeground)); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, c.Limits.Ready)
	defer cancel()
	return cluster.Until(ctx, func(ctx context.Context) error {
		if operator, err := FindOperator(ctx, c); operator == nil {
			return err
		}
		return errors.New("the old operator does not stop")
	})
}

// chart gives the arguments that name the chart to Helm.
func (r *Release) chart() []string {
	chart := []string{r.Chart}
	if r.Chart == "" {
		chart = []string{"kaos-operator", "--repo", cmp.Or(r.Repository, chartRepository)}
	}
	if r.Version != "" && !filepath.IsAbs(r.Chart) {
		chart = append(chart, "--version", r.Version)
	}
	return chart
}

func (r *Release) apply(ctx context.Context, verb, flag string) error {
	c, err := r.Access.Connect(r.Limits)
	if err != nil {
		return err
	}
	chart, hint := r.chart(), "Check E2E_CHART"
	if r.Chart == "" {
		hint = "That is KAOS's published chart. Check E2E_KAOS, or set E2E_CHART or E2E_CHART_REPOSITORY"
	}
	crds, err := r.helm(ctx, nil, append([]string{"show", "crds"}, chart...)...)
	if err != nil {
		return fmt.Errorf("%w\n%s", err, hint)
	}
	if err := c.InstallCRDs(ctx, crds); err != nil {
		return err
	}

	defaults, err := r.defaultValues(ctx, chart)
	if err != nil {
		return fmt.Errorf("%w\n%s", err, hint)
	}
	install := append([]string{verb, releaseName, flag, "--skip-crds", "--values", "-"}, chart...)
	install = append(install, "--labels", labels.Merge(r.sourceLabels(), labels.Set{installerLabel: cmp.Or(r.Run, "none")}).String())
	if r.ValuesFile != "" {
		install = append(install, "--values", r.ValuesFile)
	}
	for _, value := range r.Set {
		install = append(install, "--set", value)
	}
	_, err = r.helm(ctx, defaults, install...)
	// Helm refuses a name that is taken, as when another run is installing at this moment.
	taken := err != nil && (strings.Contains(err.Error(), "name that is still in use") || strings.Contains(err.Error(), "release: already exists"))
	if err != nil && !taken {
		return fmt.Errorf("%w\nCheck E2E_CHART and HELM_VALUES_FILE", err)
	}
	return awaitOperator(ctx, c)
}

func (r *Release) helm(ctx context.Context, input []byte, args ...string) ([]byte, error) {
	cache, err := tools.Open(r.Out)
	if err != nil {
		return nil, err
	}
	helm, err := cache.Install(ctx, "helm")
	if err != nil {
		return nil, err
	}
	if !slices.Contains(args, "--namespace") {
		args = append(args, "--namespace", releaseNamespace)
	}
	args = append(args, "--kube-context", r.Access.Context)
	if r.Access.Kubeconfig != "" {
		args = append(args, "--kubeconfig", r.Access.Kubeconfig)
	}
	cmd := exec.Command(helm.Bin("helm"), args...)
	cmd.Stdin = bytes.NewReader(input)
	ctx, cancel := context.WithTimeout(ctx, r.Limits.Ready)
	defer cancel()
	return supervisor.Output(ctx, cmd)
}

func awaitOperator(ctx context.Context, c *cluster.Client) error {
	ctx, cancel := context.WithTimeout(ctx, c.Limits.Ready)
	defer cancel()
	return cluster.Until(ctx, func(ctx context.Context) error {
		operator, err := FindOperator(ctx, c)
		if operator == nil {
			return errors.Join(errors.New("no Deployment labelled app.kubernetes.io/name=kaos-operator runs a manager; is this a KAOS chart?"), err)
		}
		if operator.Status.ReadyReplicas > 0 {
			return nil
		}
		var pods corev1.PodList
		err = c.List(ctx, &pods, client.InNamespace(operator.Namespace), client.MatchingLabels(operator.Spec.Selector.MatchLabels))
		return errors.Join(fmt.Errorf("the Deployment %s has no ready replica", operator.Name), err, c.Trouble(ctx, pods.Items))
	})
}

// sourceLabels mark a release with what it was made from.
func (r *Release) sourceLabels() labels.Set {
	set := labels.Set{}
	for name, source := range map[string]string{"chart": r.Chart, "values": r.ValuesFile, "release": r.Version} {
		if source != "" {
			set["kaos-acceptance/"+name] = tools.Digest(source)
		}
	}
	return set
}

// checkRelease refuses a chart or values that the operator which was already there is not made from.
func (t *Target) checkRelease(ctx context.Context) error {
	wanted := NewRelease(t.settings, t.Access, nil, nil).sourceLabels()
	if operator, _ := t.Components.Find(component.Operator); !t.Platform().Local() && operator.Version == t.settings.KAOS {
		delete(wanted, "kaos-acceptance/release") // whoever installed it
	} else if t.settings.KAOS != "" && !t.Platform().Local() {
		return fmt.Errorf("E2E_KAOS is %s, but the operator that %s already has is %s; unset it, or remove that operator", t.settings.KAOS, t.Name, operator.Version)
	}
	if len(wanted) == 0 {
		return nil
	} else if records, _ := t.releaseRecords(ctx, wanted); len(records) > 0 {
		return nil
	} else if t.settings.OperatorExternal && !t.Platform().Local() {
		fmt.Fprintln(t.out, "Warning: with OPERATOR_MANAGED_EXTERNALLY, the suite does not install E2E_CHART or HELM_VALUES_FILE")
		return nil
	}
	return fmt.Errorf("%s already has an operator that is not from this E2E_CHART or HELM_VALUES_FILE, so they would not be tested; "+
		"unset them, or remove that operator (helm uninstall, or sandbox down)", t.Name)
}

func (t *Target) releaseRecords(ctx context.Context, with labels.Set) ([]metav1.PartialObjectMetadata, error) {
	records := metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "SecretList"}}
	err := t.client.List(ctx, &records, client.InNamespace(releaseNamespace), client.MatchingLabels(with))
	return records.Items, err
}

func (t *Target) mayInstall() bool {
	if !t.settings.Cluster {
		return t.settings.NamesChart()
	}
	_, builtIn := t.Components.Find(component.Operator)
	return !builtIn && !t.settings.OperatorExternal && t.settings.Namespace == ""
}

// ensureOperator reports whether the operator is new, by this run or by one that began just before it.
func (t *Target) ensureOperator(ctx context.Context) (fresh bool, err error) {
	if operator, err := FindOperator(ctx, t.client); err != nil {
		return false, fmt.Errorf("cannot tell whether one is there: %w; set OPERATOR_MANAGED_EXTERNALLY=1 if it is", err)
	} else if operator != nil {
		if operator.Status.ReadyReplicas > 0 || time.Since(operator.CreationTimestamp.Time) > t.Limits.Ready {
			return false, nil
		}
		return true, awaitOperator(ctx, t.client)
	}
	release := NewRelease(t.settings, t.Access, t.chartValues, t.out)
	release.Limits = t.Limits
	release.Run = t.Run
	if t.settings.Cluster {
		fmt.Fprintf(t.out, "Installing the operator on %s as Helm release %s/%s\n", t.Name, releaseNamespace, releaseName)
		t.closers = append(t.closers, func(ctx context.Context) error { return t.uninstall(ctx, release) })
	}
	return true, release.Install(ctx)
}

// uninstall removes the release that this run installed, unless anything still needs an operator. The CRDs stay.
func (t *Target) uninstall(ctx context.Context, release *Release) error {
	if records, err := t.releaseRecords(ctx, labels.Set{installerLabel: t.Run}); len(records) == 0 {
		return err
	}
	waiting, cancel := context.WithTimeout(ctx, t.Limits.React)
	defer cancel()
	isUnused := func(ctx context.Context) error { return t.checkOperatorUnused(ctx, labels.Nothing()) }
	if err := cluster.Until(waiting, isUnused); err != nil {
		fmt.Fprintf(t.out, "The operator stays, because %v. To remove it: helm uninstall %s -n %s\n", err, releaseName, releaseNamespace)
		return nil
	}
	_, err := release.helm(ctx, nil, "uninstall", releaseName, "--ignore-not-found")
	return err
}

var errFinalizing = errors.New("a deleted resource still needs it for its finalizer")

// checkOperatorUnused overlooks the resources that have some labels.
func (t *Target) checkOperatorUnused(ctx context.Context, overlooked labels.Selector) error {
	leftovers, err := t.client.Leftovers(ctx, "")
	if err != nil {
		return err
	}
	for _, leftover := range leftovers {
		if leftover.InProgress && leftover.Run != t.Run {
			return cluster.Hopeless(fmt.Errorf("run %s is in progress", leftover.Run))
		}
	}
	var namespaces corev1.NamespaceList
	if err := t.client.List(ctx, &namespaces, client.HasLabels{cluster.RunLabel}); err != nil {
		return err
	}
	closing := map[string]bool{} // their contents are deleted a few seconds after they are
	for _, namespace := range namespaces.Items {
		closing[namespace.Name] = namespace.DeletionTimestamp != nil
	}
	var finalizing error
	for _, kind := range kinds.Names() {
		list := metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: kinds.Group + "/" + kinds.Version, Kind: kind + "List"}}
		if err := t.client.List(ctx, &list); err != nil && !meta.IsNoMatchError(err) {
			return err
		}
		for _, object := range list.Items {
			switch {
			case overlooked.Matches(labels.Set(object.Labels)):
			case object.DeletionTimestamp == nil && !closing[object.Namespace]:
				return cluster.Hopeless(fmt.Errorf("%s %s/%s exists", kind, object.Namespace, object.Name))
			default:
				finalizing = errFinalizing
			}
		}
	}
	return finalizing
}
