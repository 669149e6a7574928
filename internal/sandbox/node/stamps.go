package node

import (
	"bytes"
	"context"
	"os"
	"slices"
	"time"
)

const stampInterval = 100 * time.Millisecond

// A stamp says how long a log was at a time. A process writes to its file directly, so its lines have no time of their own.
type stamp struct {
	size int64
	at   time.Time
}

func (p *pod) stampLog(ctx context.Context, log string) {
	for size := int64(0); pause(ctx, stampInterval); {
		if info, err := os.Stat(log); err == nil && info.Size() > size {
			size = info.Size()
			p.mu.Lock()
			p.stamps[log] = append(p.stamps[log], stamp{size, info.ModTime()})
			p.mu.Unlock()
		}
	}
}

// since gives a log's lines from a time on, each after its own time if that is asked for.
func (p *pod) since(log string, text []byte, from time.Time, stamped bool) (kept []byte) {
	p.mu.Lock()
	stamps := append(slices.Clone(p.stamps[log]), stamp{int64(len(text)), time.Now()})
	p.mu.Unlock()
	end := int64(0)
	for line := range bytes.Lines(text) {
		for end += int64(len(line)); stamps[0].size < end; {
			stamps = stamps[1:]
		}
		if at := stamps[0].at; !at.Before(from) && stamped {
			kept = append(append(at.UTC().AppendFormat(kept, time.RFC3339Nano), ' '), line...)
		} else if !at.Before(from) {
			kept = append(kept, line...)
		}
	}
	return kept
}
