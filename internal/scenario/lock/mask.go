package lock

import (
	"regexp"
	"strings"
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
)

// A cleaner takes out of a text what must not be stored.
type cleaner func(string) string

// perRun replaces what differs from one run to the next: the namespace, the greeting's id, and the time that a prompt may tell.
func perRun(namespace, id string, now time.Time) cleaner {
	var days []string
	for _, offset := range []int{-1, 0, 1} { // a pod may be in any time zone
		days = append(days, now.UTC().AddDate(0, 0, offset).Format(time.DateOnly))
	}
	today := regexp.MustCompile(`\b(` + strings.Join(days, "|") + `)([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?`)
	ids := regexp.MustCompile(regexp.QuoteMeta(id) + `(-[[:xdigit:]]+)?`)
	return func(text string) string {
		text = strings.ReplaceAll(text, namespace, "[namespace]")
		return today.ReplaceAllString(ids.ReplaceAllString(text, "[id]"), "[now]")
	}
}

// masked gives a copy with no secret, and with its lists in order. Names stay as they are. more, if set, cleans the tools' texts too.
func (l Lock) masked(more cleaner) Lock {
	ofTool := redact.Script
	if more != nil {
		ofTool = func(text string) string { return redact.Script(more(text)) }
	}
	agents := map[string]Agent{}
	for name, agent := range l.Agents {
		for _, text := range []*string{&agent.Description, &agent.SystemPrompt, &agent.Instructions, &agent.Goal} {
			*text = redact.Script(*text)
		}
		tools := map[string]Tool{}
		for name, tool := range agent.Tools {
			tool.Description = ofTool(tool.Description)
			tool.Parameters = cleanTree(tool.Parameters, "", ofTool)
			tools[name] = tool
		}
		agent.Tools = tools
		agent.Peers = sortedSet(agent.Peers)
		agent.NotSeen = sortedSet(agent.NotSeen)
		agents[name] = agent
	}
	return Lock{Version: l.Version, Agents: agents}
}

// cleanTree copies a part of a schema, which stands under that key.
func cleanTree(value any, key string, clean cleaner) any {
	switch typed := value.(type) {
	case string:
		return clean(typed)
	case []any:
		items := []any{}
		for _, item := range typed {
			items = append(items, cleanTree(item, key, clean))
		}
		return items
	case map[string]any:
		object := map[string]any{}
		for name, child := range typed {
			object[name] = cleanTree(child, name, clean)
		}
		if text, _ := object["default"].(string); text != "" && namesASecret(key) {
			object["default"] = redact.Mask
		}
		return object
	}
	return value
}

func namesASecret(parameter string) bool {
	probe := map[string]any{parameter: "x"}
	redact.Tree(probe)
	return probe[parameter] == redact.Mask
}
