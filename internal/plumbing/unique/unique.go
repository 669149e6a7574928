// Package unique keeps the texts of specs apart that run at the same time.
package unique

import (
	"crypto/rand"
	"strings"
)

// Text adds a random suffix.
func Text(prefix string) string { return prefix + "-" + strings.ToLower(rand.Text()[:8]) }
