package runner

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
)

const (
	maxWarnings     = 10
	maxWarningBytes = 300
	maxLogBytes     = 1 << 20
)

var colour = regexp.MustCompile(`\x1b\[[0-9;]*m`)

// warning also finds the last line of a Python traceback, since a tool's error leaves out the exception's type.
var warning = regexp.MustCompile(`\b(WARN|WARNING|ERROR|CRITICAL|FATAL)\b|"level": ?"(?i:warn|error)|level=(?i:warn|error)|^\s*[\w.]*(Error|Exception): `)

// Warnings gives those in the pods' logs since a time. Where the logs cannot be read, there are none.
func (c *Runner) Warnings(ctx context.Context, since time.Time) (lines []string) {
	if since.IsZero() { // the turn never began
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, c.Namespace.Limits.React)
	defer cancel()
	var pods corev1.PodList
	_ = c.Namespace.List(ctx, &pods, client.InNamespace(c.Namespace.Name))
	for _, pod := range pods.Items {
		if c.Deployed() && (c.inventory == nil || pod.Labels["agent"] == "" || !c.inventory.asked[pod.Labels["agent"]]) {
			continue // someone else's
		}
		for _, container := range pod.Spec.Containers { // an injected sidecar may come first
			lines = append(lines, c.warningsOf(ctx, pod, container.Name, since)...)
		}
	}
	lines = slices.Compact(lines)
	return lines[:min(len(lines), maxWarnings)]
}

func (c *Runner) warningsOf(ctx context.Context, pod corev1.Pod, container string, since time.Time) (lines []string) {
	options := &corev1.PodLogOptions{Container: container, SinceTime: &metav1.Time{Time: since}, Timestamps: true, LimitBytes: new(int64(maxLogBytes))}
	log, _ := c.Namespace.Core.Pods(pod.Namespace).GetLogs(pod.Name, options).DoRaw(ctx)
	for line := range strings.Lines(string(log)) {
		stamp, text, _ := strings.Cut(colour.ReplaceAllString(line, ""), " ")
		// sinceTime counts whole seconds.
		if at, err := time.Parse(time.RFC3339Nano, stamp); err == nil && !at.Before(since) && warning.MatchString(text) {
			lines = append(lines, fmt.Sprintf("%s: %s", pod.Name, redact.Clip(strings.TrimSpace(text), maxWarningBytes)))
		}
	}
	return lines
}
