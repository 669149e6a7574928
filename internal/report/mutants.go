package report

// A Survey is what became of the mutants of a team's application.
// The mutants command sets it on the run without a mutant, and calls Write, so that the page shows it.
type Survey struct {
	Seed    int64    `json:"seed"`
	Mutants []Mutant `json:"mutants"`
}

// A Mutant is one change to a team's application. Its fields have the names that they have in mutants.json.
type Mutant struct {
	File string `json:"file"`
	Line int    `json:"line"`
	// Change says in words what was changed.
	Change string `json:"change"`
	// Verdict is Caught or Escaped, and CaughtBy has the texts of the cases that turned red.
	Verdict  string   `json:"verdict"`
	CaughtBy []string `json:"caught_by"`
	// Suggestion is an expectation that would catch one that escaped. It may have several lines.
	Suggestion string `json:"suggestion,omitempty"`
}
