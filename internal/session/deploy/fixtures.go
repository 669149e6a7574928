package deploy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

// fixtureHealth is what a process has seen of its fixtures.
type fixtureHealth struct {
	// broken has those that no waiting will mend.
	broken map[cluster.Ref]error
	// recorderRun tells one start of the recording model from the next.
	recorderRun string
	// These are about the running spec.
	usedRecorder, metBroken bool
}

// A fixtureError names the fixture that keeps a spec from running.
type fixtureError struct {
	failure *failure.Failure
	cause   error
}

func brokenFixture(fixture cluster.Ref, cause error) error {
	f := failure.FromError(cause)
	f.Cause = fmt.Sprintf("the fixture %s is broken, so the spec could not run", fixture)
	return fixtureError{failure: &f, cause: cause}
}

func (e fixtureError) Error() string   { return e.failure.Cause + ": " + e.cause.Error() }
func (e fixtureError) Unwrap() []error { return []error{e.failure, e.cause} }

// awaitOne is AwaitServing, and then checks that the operator has passed on what the suite's fixtures rely on.
// Without that, specs would fail far from the cause.
func (a *App) awaitOne(ctx context.Context, name string) error {
	d, ref := a.deployer, a.Ref(name)
	if err := d.health.broken[ref]; err != nil {
		d.health.metBroken = true
		return err
	}
	err := d.AwaitServing(ctx, a.workload(name))
	if !a.isFixture() {
		if model := a.BypassedModel(name); err == nil && model != "" {
			return a.checkBypass(ctx, name, model)
		}
		return err
	}

	lost := a.checkSettings(ctx, name, askedOf(a.Render(name)))
	switch {
	case lost != nil:
		d.health.broken[ref] = brokenFixture(ref, lost)
		return d.health.broken[ref]
	case err != nil:
		return brokenFixture(ref, err)
	case name == Recorder:
		d.health.recorderRun, _ = runOf(ctx, ref) // without it, no spec is taken for its victim
	}
	return nil
}

// checkBypass blames the ModelAPI in whose place an agent was to call the recording model.
func (a *App) checkBypass(ctx context.Context, agent, model string) error {
	isOthers := func(variable corev1.EnvVar) bool { return variable.Name != cluster.BypassVariable }
	bypass := asked{overrides: slices.DeleteFunc(askedOf(a.Render(agent)).overrides, isOthers)}
	if lost := a.checkSettings(ctx, agent, bypass); lost != nil {
		return brokenFixture(a.Ref(model), lost)
	}
	return nil
}

func (a *App) checkSettings(ctx context.Context, name string, wanted asked) error {
	pod, err := a.Ref(name).PodSpec(ctx)
	if err != nil { // the wait has said so, if it matters
		return nil
	}
	lost := wanted.lostIn(pod)
	if lost == nil {
		return nil
	}
	return &failure.Failure{
		Expected: "a pod with all that its resource asks for",
		Observed: fmt.Sprintf("the operator has not given the pod of %s: %s", a.Ref(name), strings.Join(lost, ", ")),
		Layer:    failure.InOperator,
	}
}

// asked is what a resource wants in its pod.
type asked struct {
	// variables are those of container.env, and overrides those of podSpec.
	variables, overrides []corev1.EnvVar
	// keySecret names the Secret of a ModelAPI's key.
	keySecret string
}

func askedOf(resource *unstructured.Unstructured) (a asked) {
	var spec struct {
		Container corev1.Container
		PodSpec   corev1.PodSpec
	}
	text, _ := json.Marshal(resource.Object["spec"]) // it was read as YAML
	_ = json.Unmarshal(text, &spec)                  // the API server has taken it
	a.variables = spec.Container.Env
	if containers := spec.PodSpec.Containers; len(containers) > 0 {
		a.overrides = containers[0].Env
	}
	a.keySecret, _, _ = unstructured.NestedString(resource.Object, "spec", "proxyConfig", "apiKey", "valueFrom", "secretKeyRef", "name")
	return a
}

// lostIn names what a pod lacks. It gives no values, which may be secret.
func (a asked) lostIn(pod corev1.PodSpec) (lost []string) {
	var given []corev1.EnvVar
	for _, container := range pod.Containers {
		given = append(given, container.Env...)
	}
	for _, variable := range a.variables {
		if !slices.ContainsFunc(given, func(got corev1.EnvVar) bool { return equality.Semantic.DeepDerivative(variable, got) }) {
			lost = append(lost, variable.Name+" of container.env")
		}
	}
	inEffect := map[string]corev1.EnvVar{}
	for _, variable := range given {
		inEffect[variable.Name] = variable
	}
	for _, variable := range a.overrides {
		if !equality.Semantic.DeepDerivative(variable, inEffect[variable.Name]) {
			lost = append(lost, variable.Name+" of podSpec")
		}
	}
	if whole, _ := json.Marshal(pod); !strings.Contains(string(whole), a.keySecret) {
		lost = append(lost, "the Secret of apiKey")
	}
	return lost
}

// runOf is "" for a workload that has no ready pod.
func runOf(ctx context.Context, workload cluster.Ref) (string, error) {
	pods, err := workload.Pods(ctx)
	for _, pod := range pods {
		if pod.DeletionTimestamp == nil && cluster.IsReady(pod) && len(pod.Status.ContainerStatuses) > 0 {
			return fmt.Sprint(pod.UID, "/", pod.Status.ContainerStatuses[0].RestartCount), nil
		}
	}
	return "", err
}

// RecorderLoss says so if the running spec uses the recording model, and that has stopped or started anew. Otherwise it is "".
func (d *Deployer) RecorderLoss(ctx context.Context) string {
	if !d.health.usedRecorder || d.health.recorderRun == "" {
		return ""
	}
	ref := d.Common.Ref(Recorder)
	run, err := runOf(ctx, ref)
	switch {
	case err != nil || run == d.health.recorderRun:
		return ""
	case run == "":
		return fmt.Sprintf("the fixture %s, which plays the model, has no ready pod", ref)
	}
	d.health.recorderRun = run
	return fmt.Sprintf("the fixture %s, which plays the model, has started anew and lost its scripts", ref)
}

// ForgetLastSpec forgets which fixtures it met.
func (d *Deployer) ForgetLastSpec() { d.health.usedRecorder, d.health.metBroken = false, false }

// MetBrokenFixture is true if the running spec needs a fixture that an earlier one has found broken.
func (d *Deployer) MetBrokenFixture() bool { return d.health.metBroken }

// RemoveFixtures deletes them, once no other process is left. A later spec deploys those that it needs again.
func (d *Deployer) RemoveFixtures(ctx context.Context) error {
	clear(d.Shared.starting)
	clear(d.Common.starting)
	clear(d.health.broken)
	d.commonSecret = d.Secret
	return errors.Join(d.Shared.Remove(ctx), d.Common.Remove(ctx))
}
