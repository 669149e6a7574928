package acceptance

import (
	"context"
	"maps"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

// These skip a spec on a target whose operator the suite has not installed.
var (
	needsChart         = suite.Needs(capability.Chart)
	needsChartUpgrades = suite.Needs(capability.ChartUpgrades)
)

// renderedNamespace is not the usual one, so that a template which names that shows.
const renderedNamespace = "elsewhere"

// rendered is what the chart would install.
type rendered []*unstructured.Unstructured

// render takes values in YAML's flow style, which may be indented with tabs.
func render(ctx context.Context, values string) rendered {
	GinkgoHelper()
	return must(suite.RenderChart(ctx, renderedNamespace, strings.ReplaceAll(values, "\t", " ")))
}

func (r rendered) ofKind(kind string) rendered {
	found := rendered{}
	for _, object := range r {
		if object.GetKind() == kind {
			found = append(found, object)
		}
	}
	return found
}

// typed gives the objects of a kind in its Go type.
func typed[T any](objects rendered, kind string) (all []T) {
	GinkgoHelper()
	for _, object := range objects.ofKind(kind) {
		var one T
		Expect(runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &one)).To(Succeed())
		all = append(all, one)
	}
	return all
}

func (r rendered) operator() (operator appsv1.Deployment) {
	GinkgoHelper()
	Expect(typed[appsv1.Deployment](r, "Deployment")).
		To(ContainElement(HaveField("Spec.Template.Spec.Containers", ContainElement(HaveField("Name", "manager"))), &operator))
	return operator
}

// operatorSettings gives the operator's variables, from its ConfigMaps and its own.
func (r rendered) operatorSettings() map[string]string {
	GinkgoHelper()
	container := r.operator().Spec.Template.Spec.Containers[0]
	settings := map[string]string{}
	for _, source := range container.EnvFrom {
		for _, config := range typed[corev1.ConfigMap](r, "ConfigMap") {
			if source.ConfigMapRef != nil && source.ConfigMapRef.Name == config.Name {
				maps.Copy(settings, config.Data)
			}
		}
	}
	for _, variable := range container.Env {
		settings[variable.Name] = variable.Value
	}
	return settings
}

// rulesFor gives what a ServiceAccount in the release's namespace may do in every namespace.
func (r rendered) rulesFor(account string) (rules []rbacv1.PolicyRule) {
	GinkgoHelper()
	subject := rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Name: account, Namespace: renderedNamespace}
	for _, binding := range typed[rbacv1.ClusterRoleBinding](r, "ClusterRoleBinding") {
		for _, role := range typed[rbacv1.ClusterRole](r, "ClusterRole") {
			if binding.RoleRef.Name == role.Name && slices.Contains(binding.Subjects, subject) {
				rules = append(rules, role.Rules...)
			}
		}
	}
	return rules
}

// rightsIn spells rules as "verb resource".
func rightsIn(rules []rbacv1.PolicyRule) (rights []string) {
	for _, rule := range rules {
		for _, resource := range rule.Resources {
			for _, verb := range rule.Verbs {
				rights = append(rights, verb+" "+resource)
			}
		}
	}
	return rights
}
