package job

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/checkout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session"
	"github.com/kaos-acceptance/kaos-acceptance/internal/target"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

// A sent is a Job on its cluster.
type sent struct {
	*Job
	*cluster.Client
	id  string
	out io.Writer
	// opened has the Job's own namespace first.
	opened []*cluster.Namespace
	job    object
	// lines counts those of the log that have been read.
	lines   int
	reports bytes.Buffer
}

// Run sends the Job, follows its log, saves its reports and removes it.
func (j *Job) Run(ctx context.Context, out io.Writer) (record report.Run, err error) {
	if err := session.Begin(j.Settings.Artifacts); err != nil {
		return record, run.BadInput(err)
	}
	s, access := &sent{Job: j, id: cluster.NewRunID(), out: out}, target.Access{Context: j.Settings.Context}
	if s.Client, err = access.Connect(j.Settings.Limits()); err != nil {
		return record, err
	}
	s.Overlay = j.patches
	defer func() { err = errors.Join(err, s.remove(ctx, j.Settings.Keep && record.Red() != nil)) }()
	if err = s.send(ctx); err != nil {
		return record, fmt.Errorf("the Job cannot be made on context %s: %w; it needs the right to make namespaces and roles, or --namespace", access.Context, err)
	}
	fmt.Fprintf(out, "Job %s/%s on context %s\n", s.job.GetNamespace(), s.job.GetName(), access.Context)
	if err = s.follow(ctx); err == nil {
		err = s.save()
	}
	if err != nil {
		return record, err
	}
	return report.Read(filepath.Join(j.Settings.Artifacts, "run.json"))
}

// send has the run's first namespace own every object, so that whatever removes that removes them all.
func (s *sent) send(ctx context.Context) error {
	at, err := s.lay(func(part string) (string, error) {
		namespace, err := s.OpenNamespace(ctx, s.id, part, s.Settings.Namespace)
		if err != nil {
			return "", err
		}
		s.opened = append(s.opened, namespace)
		return namespace.Name, nil
	})
	if err != nil {
		return err
	}
	mark := s.opened[0].Mark()
	owner := metav1.OwnerReference{APIVersion: "v1", Kind: "Namespace", Name: mark.Name, UID: mark.UID}
	if mark.Anchor != "" {
		owner.Kind, owner.Name = "ConfigMap", mark.Anchor
	}
	objects, err := s.objects(s.id, at)
	for i := 0; err == nil && i < len(objects); i++ {
		s.job = objects[i]
		s.job.SetOwnerReferences([]metav1.OwnerReference{owner})
		err = s.ApplyStrictly(ctx, s.job)
	}
	return err
}

func (s *sent) pods(ctx context.Context) ([]corev1.Pod, error) {
	var pods corev1.PodList
	err := s.List(ctx, &pods, client.InNamespace(s.job.GetNamespace()), client.MatchingLabels{"job-name": nameOf(s.id)})
	return pods.Items, err
}

// follow reads the log to its end. After a lost connection it goes on where it was.
func (s *sent) follow(ctx context.Context) error {
	for heard := time.Now(); ; {
		waiting, cancel := context.WithDeadline(ctx, heard.Add(s.Limits.Ready))
		pod, err := s.awaitPod(waiting)
		if cancel(); err != nil {
			return cmp.Or(context.Cause(ctx), fmt.Errorf("the Job's log cannot be read: %w", err))
		}
		ended, err := s.read(ctx, pod)
		if heard = time.Now(); ended {
			return nil
		} else if state := pod.Status.ContainerStatuses[0].State.Terminated; state != nil && err == nil {
			return fmt.Errorf("the Job ended with no reports: %s, status %d", state.Reason, state.ExitCode)
		}
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
}

func (s *sent) awaitPod(ctx context.Context) (pod corev1.Pod, err error) {
	err = cluster.Until(ctx, func(ctx context.Context) error {
		pods, err := s.pods(ctx)
		if len(pods) == 0 {
			return cmp.Or(err, s.whyNoPod(ctx))
		} else if pod = pods[0]; pod.Status.Phase == corev1.PodPending || len(pod.Status.ContainerStatuses) == 0 {
			return cmp.Or(s.Trouble(ctx, pods), errors.New("its pod has not started"))
		}
		return nil
	})
	return pod, err
}

func (s *sent) whyNoPod(ctx context.Context) error {
	var events corev1.EventList
	_ = s.List(ctx, &events, client.InNamespace(s.job.GetNamespace()), client.MatchingFields{"involvedObject.name": nameOf(s.id), "reason": "FailedCreate"}) // it only explains
	if len(events.Items) > 0 {
		return cluster.Hopeless(fmt.Errorf("%s; E2E_OVERLAY adds what a cluster's policies ask of a Job", events.Items[0].Message))
	} else if err := s.Get(ctx, client.ObjectKeyFromObject(s.job), s.job.DeepCopy()); apierrors.IsNotFound(err) || s.lines > 0 {
		return cluster.Hopeless(errors.New("its pod has been removed"))
	}
	return errors.New("it has no pod")
}

func (s *sent) read(ctx context.Context, pod corev1.Pod) (ended bool, err error) {
	config := rest.CopyConfig(s.Config)
	config.Timeout = 0 // the log lasts as long as the run
	api, err := typedcorev1.NewForConfig(config)
	if err != nil {
		return false, err
	}
	log, err := api.Pods(pod.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{Container: "suite", Follow: true}).Stream(ctx)
	if err != nil {
		return false, err
	}
	defer log.Close()
	for lines, at := bufio.NewReader(log), 0; ; at++ {
		line, err := lines.ReadString('\n')
		switch {
		case errors.Is(err, io.EOF):
			return false, nil
		case err != nil:
			return false, err
		case at < s.lines:
			continue
		}
		encoded, isReports := strings.CutPrefix(line, reportsPrefix)
		if s.lines++; line == endLine+"\n" {
			return true, nil
		} else if part, err := base64.StdEncoding.DecodeString(encoded); isReports && err == nil {
			s.reports.Write(part)
		} else {
			fmt.Fprint(s.out, report.Printable(strings.ReplaceAll(line, artifacts, checkout.Short(s.Settings.Artifacts))))
		}
	}
}

func (s *sent) save() error {
	files, err := zip.NewReader(bytes.NewReader(s.reports.Bytes()), int64(s.reports.Len()))
	if err != nil {
		return fmt.Errorf("the Job's reports did not arrive whole: %w", err)
	}
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, name)
		return cmp.Or(err, textfile.Write(filepath.Join(s.Settings.Artifacts, name), content))
	})
}

// remove ends the Job first. In a namespace that is not ours, its run must still be able to clean up.
func (s *sent) remove(ctx context.Context, keep bool) (problems error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.Limits.Call)
	defer cancel()
	if s.job != nil && s.job.GetKind() == "Job" && s.Settings.Namespace != "" {
		problems = client.IgnoreNotFound(s.Delete(ctx, s.job, client.PropagationPolicy(metav1.DeletePropagationBackground)))
		_ = cluster.Until(ctx, func(ctx context.Context) error { // then sweep is left
			if pods, err := s.pods(ctx); len(pods) == 0 || problems != nil {
				return err
			}
			return errors.New("its pod is still there")
		})
	}
	for i, namespace := range slices.Backward(s.opened) {
		if keep && i > 0 {
			problems = errors.Join(problems, namespace.Abandon(ctx))
		} else {
			problems = errors.Join(problems, namespace.Close(ctx))
		}
	}
	if problems != nil {
		return fmt.Errorf("the Job was not removed: %w; sweep removes it", problems)
	}
	return nil
}
