package upgrade

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
)

func TestFormat1OpensWhole(t *testing.T) {
	g := NewWithT(t)
	stored, _ := os.ReadFile("testdata/format-1.json")
	state, err := ReadState("testdata/format-1.json")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(json.Marshal(state)).To(MatchJSON(stored))

	now := Object{Fields: map[string]string{}}
	digestFields(now.Fields, "2", "spec", map[string]any{"model": "scripted"})
	g.Expect(now.Fields).To(Equal(state.Groups[0].Objects[0].Fields))
}

func TestOnlyAFieldThatIsGoneOrChangedIsLost(t *testing.T) {
	object := func(spec map[string]any) Object {
		o := Object{Kind: "Agent", Name: "a", Fields: map[string]string{}}
		digestFields(o.Fields, "salt", "spec", spec)
		return o
	}
	was := object(map[string]any{"kept": true, "config": map[string]any{"steps": int64(4)}, "env": []any{"one", "two"}})
	is := object(map[string]any{"kept": true, "config": map[string]any{"steps": "4", "default": "new"}, "env": []any{"one"}})
	NewWithT(t).Expect(was.lostIn(is)).To(HaveExactElements("Agent a has another value in spec.config.steps", "Agent a has lost spec.env[1]"))
}

func TestOnlyAnEndedStateIsWrittenOver(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state.json")
	NewWithT(t).Expect(checkFree(path)).To(Succeed())
	for content, problem := range map[string]string{
		`{"version": 1, "run": "a", "groups": [{}], "ended": true}`: "", `{"version": 1, "run": "a", "groups": [{}]}`: "still run", "my notes": "no state",
	} {
		NewWithT(t).Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
		if problem == "" {
			NewWithT(t).Expect(checkFree(path)).To(Succeed())
		} else {
			NewWithT(t).Expect(checkFree(path)).To(MatchError(ContainSubstring(problem)))
		}
	}
}

func TestTrafficCountsFailuresAndTheLongestGap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sent := 0
		stop := measure(t.Context(), func(context.Context) error {
			if sent++; sent > 2 && sent <= 7 {
				return errors.New("down")
			}
			return nil
		})
		time.Sleep(950 * time.Millisecond)
		NewWithT(t).Expect(stop()).To(Equal(Traffic{Requests: 11, Failed: 5, LongestGap: 0.6, FirstFailure: "down"}))
	})
}
