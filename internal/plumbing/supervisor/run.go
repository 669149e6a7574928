package supervisor

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	tailLines = 12
	tailBytes = 8 << 10
)

// Run runs cmd to its end, or kills it when ctx ends.
func Run(ctx context.Context, cmd *exec.Cmd) error {
	process, err := Start(cmd)
	if err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		process.Kill()
		return context.Cause(ctx)
	case <-process.Done():
	}
	if code := process.ExitCode(); code != 0 {
		return fmt.Errorf("%s exited with status %d", filepath.Base(cmd.Path), code)
	}
	return nil
}

// Output runs cmd and returns its standard output. An error ends with the last lines that cmd printed.
func Output(ctx context.Context, cmd *exec.Cmd) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := Run(ctx, cmd); err != nil {
		return nil, fmt.Errorf("%w:\n%s", err, lastLines(stdout.String()+stderr.String()))
	}
	return stdout.Bytes(), nil
}

// StartLogged starts cmd with its output appended to a file. A file, unlike an
// inherited pipe, cannot keep the test runner waiting.
func StartLogged(cmd *exec.Cmd, logPath string) (*Process, error) {
	log, err := os.OpenFile(logPath, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	return Start(cmd)
}

// Tail returns the last lines of a log file, for an error message.
func Tail(logPath string) string {
	log, err := os.Open(logPath)
	if err != nil {
		return err.Error()
	}
	defer log.Close()
	_, _ = log.Seek(-tailBytes, io.SeekEnd) // a shorter file is read from its start
	text, _ := io.ReadAll(log)
	return lastLines(string(text))
}

func lastLines(text string) string {
	lines := strings.Split(strings.TrimSpace(strings.ToValidUTF8(text, "?")), "\n")
	return strings.Join(lines[max(0, len(lines)-tailLines):], "\n")
}
