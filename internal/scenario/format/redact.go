package format

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

// registerSecrets has those of the scenario masked. It takes the objects together, since one's ConfigMap may hold another's password.
func (c *check) registerSecrets() {
	var objects []*unstructured.Unstructured
	for _, o := range c.Objects.Objects {
		objects = append(objects, o.Unstructured)
	}
	cluster.RegisterSecrets(objects...)
	for _, keys := range c.Secrets {
		for key, secret := range keys {
			redact.AddEntry(key, secret.Text())
		}
	}
}
