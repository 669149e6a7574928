package compare

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

const (
	day = 24 * time.Hour
	// clockSlack allows for a cluster's clock, and for a shard that began later than the run that it was merged into.
	clockSlack = 15 * time.Minute
	// A number further than this from a run is no Unix time.
	unixReach = 5 * 365 * day

	timeOfDay   = `\d\d:\d\d:\d\d(?:[.,]\d+)?`
	writtenTime = `\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z|[+-]\d\d:\d\d)?)?|` +
		`[A-Z][a-z]{2}, \d\d [A-Z][a-z]{2} \d{4} \d\d:\d\d:\d\d GMT|[A-Z][a-z]{2} [A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d \d{4}|` + timeOfDay
)

var (
	onlyATimeOfDay = regexp.MustCompile(`^` + timeOfDay + `$`)
	// unixTime is in seconds, or in thousandths, millionths or billionths of one.
	unixTime = regexp.MustCompile(`^(\d{10})(?:\d{3}){0,3}(?:\.\d+)?$`)
	// layouts gives each the unit that it shows.
	layouts = map[string]time.Duration{
		time.DateOnly: day, "20060102": day,
		"2006-01-02T15:04": time.Minute, "2006-01-02T15:04Z07:00": time.Minute,
		time.RFC3339: time.Second, "2006-01-02T15:04:05": time.Second, time.RFC1123: time.Second, time.ANSIC: time.Second,
		"20060102150405": time.Second, "20060102T150405": time.Second, "20060102T150405Z": time.Second,
	}
)

// times says when two runs took place.
type times struct{ before, after span }

type span struct{ start, end time.Time }

func timesOf(before, after report.Run) times {
	spanOf := func(run report.Run) span {
		return span{run.Started, run.Started.Add(time.Duration(run.Seconds * float64(time.Second)))}
	}
	return times{spanOf(before), spanOf(after)}
}

// moved is true for two times that are as far apart as the runs are, such as now, or a week from now.
// So a fixed date that was changed is a change, and so is a deadline that was made longer.
func (t times) moved(before, after string) bool {
	if onlyATimeOfDay.MatchString(before) && onlyATimeOfDay.MatchString(after) {
		return !strings.HasSuffix(before, ":00") || !strings.HasSuffix(after, ":00")
	}
	old, unit := readTime(before, t.before.start)
	now, otherUnit := readTime(after, t.after.start)
	if unit == 0 || unit != otherUnit {
		return false
	}
	least := t.after.start.Truncate(unit).Sub(t.before.end.Truncate(unit))
	most := t.after.end.Truncate(unit).Sub(t.before.start.Truncate(unit))
	if old.Second() != 0 || now.Second() != 0 { // people write whole minutes, and clocks do not
		least -= clockSlack
		most += clockSlack
	}
	return least <= now.Sub(old) && now.Sub(old) <= most
}

// readTime gives the unit 0 for a word that is no time.
func readTime(word string, near time.Time) (at time.Time, unit time.Duration) {
	if match := unixTime.FindStringSubmatch(word); match != nil {
		seconds, _ := strconv.ParseInt(match[1], 10, 64) // ten digits
		if at = time.Unix(seconds, 0); at.Sub(near).Abs() < unixReach {
			return at, time.Second
		}
	}
	if date := len(time.DateOnly); len(word) > date && word[4] == '-' && word[date] == ' ' {
		word = word[:date] + "T" + word[date+1:]
	}
	for layout, unit := range layouts {
		if at, err := time.Parse(layout, word); err == nil {
			return at, unit
		}
	}
	return time.Time{}, 0
}
