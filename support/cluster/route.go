package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
)

// IsAccepted reports whether a gateway has accepted the route's current generation.
func IsAccepted(route *gatewayv1.HTTPRoute) bool {
	return slices.ContainsFunc(route.Status.Parents, func(parent gatewayv1.RouteParentStatus) bool {
		accepted := meta.FindStatusCondition(parent.Conditions, string(gatewayv1.RouteConditionAccepted))
		return accepted != nil && accepted.Status == "True" && accepted.ObservedGeneration == route.Generation
	})
}

// DescribeRoute says what gateways have reported of a route.
func DescribeRoute(route *gatewayv1.HTTPRoute) string {
	var conditions []string
	for _, parent := range route.Status.Parents {
		for _, c := range parent.Conditions {
			conditions = append(conditions, fmt.Sprintf("%s=%s (%s %s)", c.Type, c.Status, c.Reason, c.Message))
		}
	}
	return fmt.Sprintf("HTTPRoute %s/%s: %s", route.Namespace, route.Name, cmp.Or(strings.Join(conditions, ", "), "no gateway has reported on it"))
}
