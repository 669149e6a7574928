package compare

import (
	"regexp"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
)

// wordsAtACut are not compared, since the cut may have split an id or a time into that many.
const wordsAtACut = 12

// fleeting finds what differs in every run, and can be told by itself.
var fleeting = regexp.MustCompile(strings.Join([]string{
	`\bkaos-(?:e2e|acceptance)-[a-z0-9]+(?:-\d+)+`,                                                // a namespace of ours
	`\bcase-[a-z2-7]{8}\b(?:-[0-9a-f]{12})?`,                                                      // a case's user or session
	`-[bcdfghj-np-tv-xz24-9]{6,10}-[bcdfghj-np-tv-xz24-9]{5}\b`,                                   // the end of a pod's name
	`\b(?:127|10)(?:\.\d{1,3}){3}\b(?::\d+)?|\blocalhost:\d+`,                                     // a pod's address
	`[[:xdigit:]]{8}-[[:xdigit:]]{4}-[[:xdigit:]]{4}-[[:xdigit:]]{4}-[[:xdigit:]]{12}`,            // a UUID
	`(?i:elapsed|latency|took)(?:_?(?i:ms|s|seconds|time))?[\\"':= ]{1,5}\d+(?:\.\d+)?(?:e-\d+)?`, // a measured duration
}, "|"))

// word finds a time, a run of letters and digits, or any other character.
var word = regexp.MustCompile(`(?s)` + writtenTime + `|[\pL\pN]+(?:\.\d+)?|.`)

// The shapes of an id. Each takes at least 8 characters.
var (
	lowerHex = regexp.MustCompile(`^(?:0x)?[0-9a-f]{8,}$`)
	upperHex = regexp.MustCompile(`^(?:[0-9A-F]{8,16}|[0-9A-F]{32})$`) // but not an IBAN
	ulid     = regexp.MustCompile(`^0[0-9A-HJKMNP-TV-Z]{25}$`)
	token    = regexp.MustCompile(`^[0-9A-Za-z]{8,}$`)
	// jumbled is how a random token differs from a name with a number, such as invoice2024.
	jumbled = regexp.MustCompile(`\d[A-Za-z]*[a-z][A-Za-z]*\d|[a-z]\d+[A-Za-z]|(?:[a-z][A-Z].*){4}`)
	letter  = regexp.MustCompile(`[A-Za-z]`)
)

// A passage is a text in words.
type passage struct {
	words []string
	isCut bool
}

func split(text string) passage {
	text, _, isCut := strings.Cut(text, redact.CutMark)
	words := word.FindAllString(fleeting.ReplaceAllString(text, "\x00"), -1)
	if isCut {
		words = words[:max(0, len(words)-wordsAtACut)]
	}
	return passage{words: words, isCut: isCut}
}

// alike is true for texts that differ only in ids, and in times that moved with the runs.
func (t times) alike(before, after passage) bool {
	bothCut := before.isCut && after.isCut // a longer id moves the cut
	if len(before.words) != len(after.words) && !bothCut {
		return false
	}
	for i := range min(len(before.words), len(after.words)) {
		if old, now := before.words[i], after.words[i]; old != now && !areIDs(old, now) && !t.moved(old, now) {
			return false
		}
	}
	return true
}

// areIDs asks only one of the two to look random, since an id may have only digits by chance.
func areIDs(a, b string) bool {
	both := func(shape *regexp.Regexp) bool { return shape.MatchString(a) && shape.MatchString(b) }
	either := func(shape *regexp.Regexp) bool { return shape.MatchString(a) || shape.MatchString(b) }
	if len(a) != len(b) || !differWidely(a, b) {
		return false
	}
	return (both(lowerHex) || both(upperHex) || both(ulid)) && either(letter) || both(token) && either(jumbled)
}

// differWidely tells two random texts of one length from neighbours, such as A1000001 and A1000002.
func differWidely(a, b string) bool {
	differing := 0
	for i := range len(a) {
		if a[i] != b[i] {
			differing++
		}
	}
	return 3*differing >= len(a)
}
