package reader

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/checker"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/proxy"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
)

const (
	proxySecret  = "the-tests-secret"
	processLimit = 3 * time.Minute
)

// python gives a command of a pinned tool's Python, which ends with the test.
func python(t *testing.T, tool string, args ...string) *exec.Cmd {
	if testing.Short() {
		t.Skip("it downloads " + tool)
	}
	cache, err := tools.Open(io.Discard)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	prefix, err := cache.Install(t.Context(), tool)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	ctx, cancel := context.WithTimeout(t.Context(), processLimit)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, prefix.Bin("python"), args...)
	cmd.Env = []string{"HOME=" + t.TempDir(), "PYTHONPATH=../proxy:../../../support/recorder", "RECORDER_SECRET=" + proxySecret}
	return cmd
}

// serve starts a program, and gives the address of each port that it prints.
func serve(t *testing.T, cmd *exec.Cmd) (urls []string) {
	var problems strings.Builder
	cmd.Stderr = &problems
	out, _ := cmd.StdoutPipe()
	NewWithT(t).Expect(cmd.Start()).To(Succeed())
	t.Cleanup(func() {
		_ = cmd.Wait()
		if t.Failed() {
			t.Log(problems.String())
		}
	})
	line, err := bufio.NewReader(out).ReadString('\n')
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for _, port := range strings.Fields(line) {
		urls = append(urls, "http://127.0.0.1:"+port)
	}
	return urls
}

func startProxy(t *testing.T, upstreams map[string]string) string {
	return serve(t, python(t, "fastmcp", "-B", "testdata/run_proxy.py", format.JSON(upstreams)))[0]
}

// nextTurn begins a turn, and gives the record of the last one.
func nextTurn(g Gomega, proxy string, order fields) (record Record) {
	request, _ := http.NewRequest(http.MethodPut, proxy+"/turn", strings.NewReader(format.JSON(order))) //nolint:noctx // the client has a limit
	request.Header.Set("X-Acceptance-Secret", proxySecret)
	response, err := (&http.Client{Timeout: time.Minute}).Do(request)
	g.Expect(err).NotTo(HaveOccurred())
	defer response.Body.Close()
	g.Expect(json.NewDecoder(response.Body).Decode(&record)).To(Succeed())
	return record
}

func TestTheOfficialClientIsScriptedAndReadInBothAPIs(t *testing.T) {
	t.Parallel()
	g, tap := NewWithT(t), proxy.Tap(proxy.Model, desk, "desk")
	proxy := startProxy(t, map[string]string{tap: ""})
	var replies []script.Reply
	for range 4 {
		replies = append(replies, script.Call("shred", script.Args{"n": 4}), script.Say("It is {{result}}."))
	}
	nextTurn(g, proxy, fields{"replies": fields{"desk": replies}})
	output, err := python(t, "agent", "testdata/openai_client.py", proxy+tap+"/v1").CombinedOutput()
	g.Expect(err).NotTo(HaveOccurred(), "%s", output)
	g.Expect(strings.Count(string(output), "It is gone.\n")).To(Equal(4), "%s", output)

	reading := newReader(format.Turn{}).Read(nextTurn(g, proxy, fields{}), checker.Trace{})
	g.Expect(reading.Gaps).To(BeEmpty())
	g.Expect(reading.Unheard).To(BeEmpty())
	g.Expect(reading.Steps).To(And(HaveLen(4), HaveEach(HaveField("String()", `desk calls shred {"n":4} -> "gone"`))))
}
