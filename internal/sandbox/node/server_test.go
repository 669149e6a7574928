package node

import (
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	. "github.com/onsi/gomega"
)

func TestWhichLogARequestGets(t *testing.T) {
	const none = "container \"main\" in pod \"demo\" has no such log yet\n"
	tests := map[string]struct {
		state       state
		runs        int
		query, want string
	}{
		"the newest run's":               {ready, 2, "", "two\nthree\n"},
		"the previous run's":             {ready, 2, "previous=true", "one\n"},
		"the previous one in a back-off": {backingOff, 2, "previous=true", "two\nthree\n"},
		"no previous one":                {ready, 1, "previous=true", none},
		"none before the first run":      {unstarted, 0, "", none},
		"the last lines":                 {ready, 2, "tailLines=1", "three\n"},
		"more lines than there are":      {ready, 2, "tailLines=9", "two\nthree\n"},
		"the first bytes":                {ready, 2, "limitBytes=5", "two\nt"},
		"the last minute":                {ready, 2, "sinceSeconds=60", "two\nthree\n"},
		"from a later time":              {ready, 2, "sinceTime=2999-01-01T00:00:00Z", ""},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			c := testContainer(t, "")
			test.state(c)
			c.runs = test.runs
			g.Expect(os.MkdirAll(c.pod.dir, 0o700)).To(Succeed())
			g.Expect(os.WriteFile(c.logPath(0), []byte("one\n"), 0o600)).To(Succeed())
			g.Expect(os.WriteFile(c.logPath(1), []byte("two\nthree\n"), 0o600)).To(Succeed())

			request := httptest.NewRequest(http.MethodGet, "/?"+test.query, nil)
			request.SetPathValue("container", "main")
			response := httptest.NewRecorder()
			c.pod.serveLogs(response, request)
			g.Expect(response.Body.String()).To(Equal(test.want))
		})
	}
}
