// Package mistakes says what is wrong with a user's input, in the user's words.
package mistakes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Most is how many mistakes one message names.
const Most = 20

// Nearest suggests the choice that a word is a slip for. It gives "" if none is near.
func Nearest(word string, choices []string) string {
	const longestCompared = 100
	word = strings.ToLower(word[:min(len(word), longestCompared)])
	best, least := "", min(len(word)/3+1, 2+len(word)/12)
	for _, choice := range slices.Backward(choices) {
		if distance := levenshtein.ComputeDistance(word, strings.ToLower(choice)); distance <= least && distance < len(word) {
			best, least = choice, distance
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}

// Among is Nearest, and lists the choices too.
func Among(word string, choices []string) string {
	choices = slices.Compact(slices.Sorted(slices.Values(choices)))
	guess := Nearest(word, choices)
	if len(choices) == 0 || len(choices) > 2*Most {
		return guess
	} else if guess == "" {
		guess = "."
	}
	return guess + " The choices are: " + strings.Join(choices, ", ")
}
