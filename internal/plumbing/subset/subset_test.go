package subset

import (
	"encoding/json"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
)

func TestLeavesAreWhereAComparisonEnds(t *testing.T) {
	for _, c := range []struct {
		want, got string
		leaves    []string
	}{
		{`{"a": 1}`, `{"a": 2, "b": 3}`, []string{"$.a 1 2"}},
		{`{"b": [1, {"c": 2}], "a": 0}`, `{"b": [1, {"c": 2}]}`, []string{"$.a 0 {}", "$.b[0] 1 1", "$.b[1].c 2 2"}},
		{`[1]`, `[1, 2]`, []string{"$ [1] [1 2]"}},
		{`{"a": 1}`, `"text"`, []string{"$ map[a:1] text"}},
		{`{}`, `{"a": 1}`, []string{"$ map[] map[a:1]"}},
		{`[]`, `[]`, nil},
	} {
		g := NewWithT(t)
		var want, got any
		g.Expect(json.Unmarshal([]byte(c.want), &want)).To(Succeed())
		g.Expect(json.Unmarshal([]byte(c.got), &got)).To(Succeed())
		var leaves []string
		for leaf := range Leaves(want, got) {
			leaves = append(leaves, fmt.Sprintf("%s %v %v", leaf.Path, leaf.Want, leaf.Got))
		}
		g.Expect(leaves).To(Equal(c.leaves), c.want)
	}
}
