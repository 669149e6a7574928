package job

import "github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"

// outageRules let a Job scale the operator's Deployments and replace claims, for a scenario that stops workloads.
func outageRules(s *format.Scenario) []any {
	if !s.HasOutages() {
		return nil
	}
	return []any{
		fields{"apiGroups": []any{"apps"}, "resources": []any{"deployments"}, "verbs": []any{"patch"}},
		fields{"apiGroups": []any{""}, "resources": []any{"persistentvolumeclaims"}, "verbs": []any{"create", "delete"}},
	}
}
