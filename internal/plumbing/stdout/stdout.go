// Package stdout is standard output that remembers a failed write, so that a command whose result was lost does not end green.
package stdout

import (
	"fmt"
	"io"
	"os"
	"sync/atomic"
)

// Writer writes to standard output.
var Writer io.Writer = writer{}

var failure atomic.Pointer[error]

type writer struct{}

func (writer) Write(text []byte) (int, error) {
	written, err := os.Stdout.Write(text)
	if err != nil {
		failure.CompareAndSwap(nil, &err)
	}
	return written, err
}

// Print is that of fmt.
func Print(values ...any) { fmt.Fprint(Writer, values...) }

// Printf is that of fmt.
func Printf(format string, values ...any) { fmt.Fprintf(Writer, format, values...) }

// Println is that of fmt.
func Println(values ...any) { fmt.Fprintln(Writer, values...) }

// Direct gives the file behind Writer, for a terminal's sake or another process. It gives any other writer as it is.
func Direct(out io.Writer) io.Writer {
	if _, is := out.(writer); is {
		return os.Stdout
	}
	return out
}

// Lost gives the first failure since it was last called, or nil.
func Lost() error {
	if err := failure.Swap(nil); err != nil {
		return fmt.Errorf("the output could not be written: %w", *err)
	}
	return nil
}
