package format

import (
	"math/big"
	"regexp"
	"slices"
	"strings"
)

// bounds are the matchers for numbers, with their signs.
var bounds = map[string]string{"gt": ">", "gte": ">=", "lt": "<", "lte": "<="}

// decimal leaves out the fractions and other bases that big.Rat would read, and the exponents that would take it long.
var decimal = regexp.MustCompile(`^[-+]?(\d{1,1000}(\.\d{0,1000})?|\.\d{1,1000})([eE][-+]?\d{1,4})?$`)

// Number reads a text as a number, with every digit.
func Number(text string) (number *big.Rat, is bool) {
	if text = strings.TrimSpace(text); !decimal.MatchString(text) {
		return nil, false
	}
	return new(big.Rat).SetString(text)
}

// IsBound is true for gt, gte, lt and lte.
func (m *Matcher) IsBound() bool { return bounds[m.How] != "" }

// Admits reports whether a number is within a bound. It is not known for a bound whose saved value is missing.
func (m *Matcher) Admits(number *big.Rat) (admits, known bool) {
	limit, known := Number(m.Text)
	if !known {
		return false, false
	}
	sign := map[int]string{-1: "<", 0: "=", 1: ">"}[number.Cmp(limit)]
	return strings.Contains(bounds[m.How], sign), true
}

// admitNone is true if two of the matchers are bounds with no number between them.
func admitNone(matchers []*Matcher) bool {
	excludes := func(a, b *Matcher) bool {
		limit, isNumber := Number(b.Text)
		if !isNumber || !a.IsBound() || !b.IsBound() || a.How[0] == b.How[0] {
			return false
		}
		admits, known := a.Admits(limit)
		return known && !admits
	}
	return slices.ContainsFunc(matchers, func(a *Matcher) bool {
		return slices.ContainsFunc(matchers, func(b *Matcher) bool { return excludes(a, b) })
	})
}
