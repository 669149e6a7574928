// Package relocate moves objects into another namespace, so that nothing in them leads back to the original.
package relocate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/kinds"
)

// Unnamed stands for a namespace that the user has not named, as where a chart must have one.
const Unnamed = "chart-release"

var (
	namespaceName = regexp.MustCompile(`(?i)namespace|(^|_)ns$|^kubernetes\.io/metadata\.name$|^-n$`)
	hostName      = regexp.MustCompile(`(?i)[a-z0-9-]+(\.[a-z0-9-]+)+`)
	beforeAHost   = regexp.MustCompile(`(?i)(^|["'@]|//|(host|server|addr)\w*\s*[=:]\s*)$`)
	afterAHost    = regexp.MustCompile(`^($|["'/:\s,;?])`)
	// notANamespace has what ends the names of files and of public hosts.
	notANamespace = regexp.MustCompile(`^(py|js|ts|sh|go|json|ya?ml|toml|ini|conf|cfg|txt|log|sql|db|sock|key|crt|pem|com|org|net|io|ai)$`)
	port          = regexp.MustCompile(`^:[\d$]`)
)

// Move changes the objects in place, and lists those in which it changed more than the namespace.
func Move(objects []*unstructured.Unstructured, to string) (changed []*unstructured.Unstructured) {
	services := map[string]bool{}
	for _, o := range objects {
		if kind := kinds.Named(o.GetKind()); kind.Name != "" {
			services[kind.Prefix()+"-"+o.GetName()] = true
		} else if o.GetKind() == "Service" {
			services[o.GetName()] = true
		}
	}
	for _, from := range origins(objects, services) {
		m := newMove(from, to, services)
		for _, o := range objects {
			if from != to && m.apply(o) {
				changed = append(changed, o)
			}
		}
	}
	for _, o := range objects {
		o.SetNamespace(to)
		subjects, _ := o.Object["subjects"].([]any)
		for _, item := range subjects {
			if subject, _ := item.(map[string]any); subject["kind"] == "ServiceAccount" && subject["namespace"] == nil {
				subject["namespace"] = to
			}
		}
	}
	return changed
}

// origins are the objects' namespaces. Where they name none, the addresses of their own Services may.
func origins(objects []*unstructured.Unstructured, services map[string]bool) []string {
	var named, addressed []string
	for _, o := range objects {
		if o.GetNamespace() != "" {
			named = append(named, o.GetNamespace())
		}
		EachText(o, func(_, text string) string {
			for _, at := range hostName.FindAllStringIndex(text, -1) {
				if namespace := namespaceOfService(text, at, services); namespace != "" {
					addressed = append(addressed, namespace)
				}
			}
			return text
		})
	}
	if named == nil || named[0] == Unnamed { // a chart gives all of its objects the same one
		named = append(named, addressed...)
	}
	return slices.Compact(slices.Sorted(slices.Values(named)))
}

// namespaceOfService gives the namespace in a dotted name that is the address of one of the Services, or "".
func namespaceOfService(text string, at []int, services map[string]bool) string {
	parts := dottedParts(text, at)
	service, namespace := parts[0], parts[1]
	if !services[service] || namespace == "svc" {
		return ""
	}
	isFullName := len(parts) > 2 && parts[2] == "svc"
	isShortName := len(parts) == 2 && standsAsAHost(text, at) && !notANamespace.MatchString(namespace)
	if isFullName || isShortName {
		return namespace
	}
	return ""
}

func dottedParts(text string, at []int) []string {
	return strings.Split(strings.ToLower(text[at[0]:at[1]]), ".")
}

func standsAsAHost(text string, at []int) bool {
	before, after := text[max(0, at[0]-40):at[0]], text[at[1]:]
	return port.MatchString(after) || beforeAHost.MatchString(before) && afterAHost.MatchString(after)
}

type move struct {
	from, to string
	services map[string]bool
	// spellings have the namespace between their two groups.
	spellings []*regexp.Regexp
}

func newMove(from, to string, services map[string]bool) move {
	var routes []string
	for _, kind := range kinds.All {
		routes = append(routes, kind.Route)
	}
	m := move{from: from, to: to, services: services}
	for _, around := range []struct{ before, after string }{
		// db.shop.svc
		{before: `\.`, after: `\.(?:svc|pod)\b`},
		// $(HOST).shop:5432
		{before: `[)}]\.`, after: `:[\d$]|/|$`},
		// /shop/agent/desk
		{before: `/`, after: `/(?:` + strings.Join(routes, "|") + `)/`},
		// /namespaces/shop, kubectl -n shop, namespace: shop
		{
			before: `/namespaces/|kaos://\w+/|system:serviceaccounts?:|--namespace[= ]|kubectl [^\n]{0,200}-n[= ]|namespace["']?\s*[=:]\s*["']?`,
			after:  `$|[^\w-]`,
		},
	} {
		m.spellings = append(m.spellings, regexp.MustCompile(`(?i)(`+around.before+`)`+regexp.QuoteMeta(from)+`(`+around.after+`)`))
	}
	return m
}

func (m move) apply(o *unstructured.Unstructured) (changed bool) {
	whole := fmt.Sprint(o.Object)
	endsAHost := func(variable string) bool { return strings.Contains(whole, ".$("+variable+")") } // as in db.$(WHERE)
	EachText(o, func(name, text string) string {
		moved := m.text(text)
		if strings.TrimSpace(text) == m.from && (namespaceName.MatchString(name) || endsAHost(name)) {
			moved = strings.Replace(text, m.from, m.to, 1)
		}
		changed = changed || moved != text
		return moved
	})
	return changed
}

func (m move) text(text string) string {
	if !strings.Contains(strings.ToLower(text), m.from) {
		return text
	}
	for _, spelling := range m.spellings {
		text = spelling.ReplaceAllString(text, "${1}"+m.to+"${2}")
	}
	// What is left is service.namespace, which looks like any two words with a dot.
	var out strings.Builder
	done := 0
	for _, at := range hostName.FindAllStringIndex(text, -1) {
		parts := dottedParts(text, at)
		last := len(parts) - 1
		isOwnService := m.services[parts[last-1]]
		looksLikeAHost := last == 1 && standsAsAHost(text, at)
		if parts[last] == m.from && (isOwnService || looksLikeAHost) {
			out.WriteString(text[done:at[1]-len(m.from)] + m.to)
			done = at[1]
		}
	}
	return out.String() + text[done:]
}
