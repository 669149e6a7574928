package target

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

const (
	operatorLogLines = 2000
	shownErrors      = 5
	shownErrorBytes  = 600
)

// These read the logs of zap, as text and as JSON, of klog and of slog.
var (
	errorLine  = regexp.MustCompile(`\tERROR\t|"level":"error"|\blevel=ERROR\b|^[EW]\d{4} |^panic: `)
	errorField = regexp.MustCompile(`\b(?:error|err)(?:": ?|=)("(?:[^"\\]|\\.)*")`)
	linePrefix = regexp.MustCompile(`^(?:[EW]\d{4} [^\]]*\] |\S+\tERROR\t)`)
	// namesAResource is a line of a reconcile.
	namesAResource = regexp.MustCompile(`"namespace": ?"|\bnamespace=`)
	// stopsAllWork is what a line about no resource must say, since it may be hours old.
	stopsAllWork = regexp.MustCompile(`(?i)forbidden|unauthorized|panic|failed to (list|watch|wait)`)
	// aLostRace is one of the errors that a healthy operator logs all the time, and mends at its next try.
	aLostRace = regexp.MustCompile(`the object has been modified|already exists|being terminated|Precondition failed`)
	notInName = regexp.MustCompile(`[^a-z0-9.-]+`)
)

// OperatorLog reads the log of each of the operator's pods, since any may be the leader, and that of a run which crashed.
func (anyCluster) OperatorLog(ctx context.Context, c *cluster.Client) (string, error) {
	operator, err := FindOperator(ctx, c)
	if operator == nil {
		return "", errors.Join(errors.New("the operator's Deployment is not visible"), err)
	}
	var pods corev1.PodList
	err = c.List(ctx, &pods, client.InNamespace(operator.Namespace), client.MatchingLabels(operator.Spec.Selector.MatchLabels))
	if len(pods.Items) == 0 {
		return "", errors.Join(errors.New("the operator has no pod"), err)
	}
	container := OperatorContainer(operator).Name
	var logs []string
	for _, pod := range pods.Items {
		if slices.ContainsFunc(pod.Status.ContainerStatuses, func(status corev1.ContainerStatus) bool { return status.RestartCount > 0 }) {
			crashed, _ := c.Log(ctx, pod, container, true, operatorLogLines) // the node may have dropped it
			logs = append(logs, crashed)
		}
		var log string
		if log, err = c.Log(ctx, pod, container, false, operatorLogLines); err == nil {
			logs = append(logs, log)
		}
	}
	if logs == nil {
		return "", err
	}
	return strings.Join(logs, "\n"), nil
}

// OperatorErrors gives the last errors that the operator has logged about these resources, or about all. It is "" for none.
func (i Info) OperatorErrors(ctx context.Context, c *cluster.Client, about []cluster.Ref) string {
	log, _ := i.Platform().OperatorLog(ctx, c) // this user may not be allowed to read it
	return redact.Text(strings.Join(errorsIn(log, about), "\n"))
}

// withOperatorErrors adds them to an error of the preflight, whose own time may be up.
func (t *Target) withOperatorErrors(ctx context.Context, err error, about ...cluster.Ref) error {
	if err == nil || errors.Is(ctx.Err(), context.Canceled) {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), t.Limits.Quiet+t.Limits.Preflight/4)
	defer cancel()
	if logged := t.OperatorErrors(ctx, t.client, about); logged != "" {
		return fmt.Errorf("%w\nThe operator has logged:\n%s", err, logged)
	}
	return err
}

// errorsIn gives each error once.
func errorsIn(log string, about []cluster.Ref) (found []string) {
	for line := range strings.Lines(log) {
		if !errorLine.MatchString(line) || aLostRace.MatchString(line) || !concerns(line, about) {
			continue
		}
		text := redact.Clip(errorOf(line), shownErrorBytes)
		found = append(slices.DeleteFunc(found, func(earlier string) bool { return earlier == text }), text)
		found = found[max(0, len(found)-shownErrors):]
	}
	return found
}

func concerns(line string, about []cluster.Ref) bool {
	if !namesAResource.MatchString(line) {
		return stopsAllWork.MatchString(line)
	}
	words := notInName.Split(line, -1)
	return slices.ContainsFunc(about, func(ref cluster.Ref) bool {
		return slices.Contains(words, ref.Namespace) && slices.Contains(words, ref.Name)
	})
}

// errorOf leaves out a line's time and context, in which its repeats differ.
func errorOf(line string) string {
	if field := errorField.FindStringSubmatch(line); field != nil {
		if text, err := strconv.Unquote(field[1]); err == nil {
			return text
		}
	}
	return strings.TrimSpace(linePrefix.ReplaceAllString(line, ""))
}
