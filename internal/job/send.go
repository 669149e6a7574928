package job

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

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
	id string
	// opened has the Job's own namespace first.
	opened []*cluster.Namespace
	job    object
	log    transcript
}

// Run sends the Job, follows its log, saves its reports and removes it.
func (j *Job) Run(ctx context.Context, out io.Writer) (record report.Run, err error) {
	if err := session.Begin(j.Settings.Artifacts); err != nil {
		return record, run.BadInput(err)
	}
	s := &sent{Job: j, id: cluster.NewRunID(), log: transcript{out: out, folder: j.Settings.Artifacts}}
	access := target.Access{Context: j.Settings.Context}
	if s.Client, err = access.Connect(j.Settings.Limits()); err != nil {
		return record, err
	}
	s.Overlay = j.patches
	defer func() { err = errors.Join(err, s.remove(ctx, j.Settings.Keep && record.Red() != nil)) }()
	if err = s.send(ctx); err != nil {
		return record, fmt.Errorf("the Job cannot be made on context %s: %w; it needs the right to make namespaces and roles, or --namespace",
			access.Context, err)
	}
	fmt.Fprintf(out, "Job %s/%s on context %s\n", s.job.GetNamespace(), s.job.GetName(), access.Context)
	if err = s.follow(ctx); err == nil {
		err = s.log.save()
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
