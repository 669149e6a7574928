package report

// A Lock is what the case that checks a scenario's lock file has seen. Its texts hold no secret: whoever fills it redacts them.
type Lock struct {
	// Path is the lock file's, as a spec's Location gives a file.
	Path string `json:"path"`
	// Text is what test --update would write. compare shows how it differs between two runs, so it names no namespace, id or time.
	Text string `json:"text"`
	// Diff is a unified diff from the file to Text, and "" if they agree.
	Diff string `json:"diff,omitempty"`
}
