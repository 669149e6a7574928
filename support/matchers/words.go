package matchers

import "github.com/kaos-acceptance/kaos-acceptance/internal/failure"

// InWords is a format.CustomFormatter for a matcher inside another, whose fields Gomega would print, pointers and all.
func InWords(value any) (string, bool) { return failure.InWords(value) }
