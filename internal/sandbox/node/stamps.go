package node

import (
	"bytes"
	"context"
	"maps"
	"os"
	"slices"
	"sync"
	"time"
)

const stampInterval = 100 * time.Millisecond

// A logClock gives a log's lines their times. A process writes to its file directly, so they have none of their own.
type logClock struct {
	file string

	mu     sync.Mutex
	stamps []stamp
	// notBefore is the earliest time that a line which is not yet stamped can get.
	notBefore time.Time
}

// A stamp says how long a log was at a time.
type stamp struct {
	size int64
	at   time.Time
}

func (p *pod) clock(log string) *logClock {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.clocks[log] == nil {
		p.clocks[log] = &logClock{file: log}
	}
	return p.clocks[log]
}

// MarkLogs gives a time that parts a namespace's logs exactly: each line so far is before it, and no later one is.
func (n *Node) MarkLogs(namespace string) time.Time {
	var clocks []*logClock
	n.mu.Lock()
	for _, p := range n.pods {
		if p.Namespace == namespace {
			p.mu.Lock()
			clocks = slices.AppendSeq(clocks, maps.Values(p.clocks))
			p.mu.Unlock()
		}
	}
	n.mu.Unlock()
	return mark(clocks)
}

func mark(clocks []*logClock) time.Time {
	for _, clock := range clocks {
		clock.stamp()
	}
	now := time.Now()
	for _, clock := range clocks {
		clock.mu.Lock()
		clock.notBefore = now
		clock.mu.Unlock()
	}
	return now
}

func (c *logClock) follow(ctx context.Context) {
	for pause(ctx, stampInterval) {
		c.stamp()
	}
}

func (c *logClock) stamp() {
	c.mu.Lock()
	defer c.mu.Unlock()
	info, err := os.Stat(c.file)
	if err != nil {
		return
	}
	if len(c.stamps) > 0 && info.Size() <= c.stamps[len(c.stamps)-1].size {
		return // it has not grown
	}
	at := info.ModTime()
	if at.Before(c.notBefore) { // a file's time is a few milliseconds behind
		at = c.notBefore
	}
	c.stamps = append(c.stamps, stamp{size: info.Size(), at: at})
}

// since gives the lines of a log's text from a time on, each after its own time if that is asked for.
func (c *logClock) since(text []byte, from time.Time, withTimes bool) (kept []byte) {
	c.stamp()
	c.mu.Lock()
	stamps := append(slices.Clone(c.stamps), stamp{size: int64(len(text)), at: time.Now()}) // the last is for a log that is gone
	c.mu.Unlock()
	end := int64(0)
	for line := range bytes.Lines(text) {
		end += int64(len(line))
		for stamps[0].size < end {
			stamps = stamps[1:]
		}
		if stamps[0].at.Before(from) {
			continue
		}
		if withTimes {
			kept = stamps[0].at.UTC().AppendFormat(kept, time.RFC3339Nano)
			kept = append(kept, ' ')
		}
		kept = append(kept, line...)
	}
	return kept
}
