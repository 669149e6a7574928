package run

import (
	"encoding/gob"
	"os"
	"testing"

	. "github.com/onsi/gomega"
)

// TestMain lets this binary be the other build.
func TestMain(m *testing.M) {
	gob.Register(listSource{})
	PlayRole()
	m.Run()
}

func TestAnotherBuildListsItsOwnSpecs(t *testing.T) {
	g := NewWithT(t)
	self, err := os.Executable()
	g.Expect(err).NotTo(HaveOccurred())
	r := request(t, listSource{[]string{"one", "two"}})
	r.Build, r.First = self, []string{"two"}

	listing, err := listAnywhere(t.Context(), r)
	g.Expect(listing.Texts(), err).To(Equal([]string{"one", "two"}))
	g.Expect(listing.plan).To(And(HaveField("Command", []string{self, "test", "here"}), HaveField("First", r.First)))

	r.Select.Focus = []string{"three"}
	g.Expect(listAnywhere(t.Context(), r)).Error().To(And(MatchError(ContainSubstring("match no spec")), Satisfy(IsBadInput)))
}
