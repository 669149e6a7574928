package proxy

import (
	"encoding/json"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/relocate"
)

// APIAddress is where a caller reaches one of the scenario's outside APIs.
func APIAddress(caller, name string) string { return address + Tap(HTTP, caller, name) }

// LeadAPIsTo gives the outside APIs another host:port, for pods that cannot resolve the proxy's name.
func (l *Layout) LeadAPIsTo(hostPort string) {
	replacer := strings.NewReplacer(address+"/"+HTTP+"/", "http://"+hostPort+"/"+HTTP+"/")
	for _, o := range l.Copy.Objects {
		relocate.EachText(o.Unstructured, func(_, text string) string { return replacer.Replace(text) })
	}
	_ = json.Unmarshal([]byte(replacer.Replace(format.JSON(l.Images))), &l.Images) // texts alone
}

// Containers lists those whose image the copy names.
func (l *Layout) Containers() (containers []corev1.Container) {
	for _, o := range l.Copy.Objects {
		containers = append(containers, o.Images()...)
	}
	return containers
}
