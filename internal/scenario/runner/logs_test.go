package runner

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestATracebacksLastLineIsAWarning(t *testing.T) {
	for line, isWarning := range map[string]bool{
		"          KeyError: 'temp'":             true,
		"httpx.ConnectError: connection refused": true,
		"INFO: the page says ValueError: none":   false,
	} {
		NewWithT(t).Expect(warning.MatchString(line)).To(Equal(isWarning), line)
	}
}
