package textfile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

const lockTimeout = time.Minute

// An Insertion is a text, and the offset at which it goes into another.
type Insertion struct {
	At   int
	Text string
}

// Into gives the other text with the insertion.
func (i Insertion) Into(text string) string { return text[:i.At] + i.Text + text[i.At:] }

// Insert adds to a user's file, and changes nothing else. It writes in place, so the file keeps its mode, its owner and its links.
// choose gets the text as UTF-8 with its own line ends, and with no byte order mark.
func Insert(path string, choose func(text string) (Insertion, error)) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()
	lock := flock.New(path, flock.SetFlag(os.O_RDWR))
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil && ctx.Err() != nil { // some file systems have no locks
		return fmt.Errorf("another program keeps %s locked", path)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	mark, spelling := encodingOf(content)
	text, err := spelling.NewDecoder().String(string(content[len(mark):]))
	if err != nil {
		return err
	}
	insertion, err := choose(text)
	if err != nil {
		return err
	}
	before, beforeErr := spelling.NewEncoder().String(text[:insertion.At])
	added, addedErr := spelling.NewEncoder().String(insertion.Text)
	if err := errors.Join(beforeErr, addedErr); err != nil {
		return err
	}
	return insertAt(file, content, len(mark)+len(before), added)
}

func encodingOf(content []byte) (mark string, spelling encoding.Encoding) {
	for mark, spelling := range map[string]encoding.Encoding{
		"\xef\xbb\xbf": encoding.Nop,
		"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	} {
		if bytes.HasPrefix(content, []byte(mark)) {
			return mark, spelling
		}
	}
	return "", encoding.Nop
}

// insertAt makes the file longer first, so that a full disk is met before any old byte has moved.
func insertAt(file *os.File, content []byte, at int, added string) error {
	tail := append([]byte(added), content[at:]...)
	moved := len(content) - at
	if _, err := file.WriteAt(tail[moved:], int64(len(content))); err != nil {
		return errors.Join(err, file.Truncate(int64(len(content))))
	}
	if _, err := file.WriteAt(tail[:moved], int64(at)); err != nil {
		return err
	}
	return file.Sync()
}
