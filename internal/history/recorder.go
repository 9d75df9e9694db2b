package history

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"sync"
)

const (
	subdir     = "history"
	eventsFile = "events"
	frameSize  = 64 << 10
)

// Writer appends batches to one stream. It is safe for concurrent use.
type Writer struct {
	mu     sync.Mutex
	frames *frameWriter
	frame  []byte
	deltas deltas
}

// Write appends b, which the caller may then reuse. A failure is kept for Recorder.Flush.
func (w *Writer) Write(b *Batch) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for i := 0; i < len(b.Records); i += maxBatch {
		head := b.Head
		head.Offset = b.OffsetOf(i)
		w.frame = w.deltas.append(w.frame, head, b.Records[i:min(i+maxBatch, len(b.Records))])
		if len(w.frame) >= frameSize {
			w.endFrame()
		}
	}
}

func (w *Writer) endFrame() {
	if len(w.frame) > 0 {
		w.frames.write(w.frame)
		w.frame, w.deltas = w.frame[:0], deltas{}
	}
}

// Recorder writes the history of one run. It is safe for concurrent use.
type Recorder struct {
	Sends, Log, Deliveries Writer

	events Writer // only its lock and its frames are used
}

// Create starts a history in dir, which must not hold one.
func Create(dir string, h Header) (*Recorder, error) {
	dir = filepath.Join(dir, subdir)
	if err := os.Mkdir(dir, 0o755); err != nil {
		return nil, err
	}
	r := new(Recorder)
	for i, name := range [...]Stream{Sends, Log, Deliveries, eventsFile} {
		var err error
		if r.writers()[i].frames, err = createFrames(filepath.Join(dir, string(name)), h.Run); err != nil {
			return nil, errors.Join(err, r.Close())
		}
	}
	r.Event(Event{Header: &h})
	return r, nil
}

// Remove deletes the history in dir.
func Remove(dir string) error { return os.RemoveAll(filepath.Join(dir, subdir)) }

func (r *Recorder) writers() []*Writer { return []*Writer{&r.Sends, &r.Log, &r.Deliveries, &r.events} }

// Event appends one event and hands it to the operating system at once.
func (r *Recorder) Event(e Event) {
	payload, err := json.Marshal(e)
	r.events.mu.Lock()
	defer r.events.mu.Unlock()
	if err != nil {
		r.events.frames.err = err
	}
	r.events.frames.write(payload)
}

// Flush hands all that was recorded to the operating system, so that it outlives the process, and
// reports the first write that has failed so far.
func (r *Recorder) Flush() error {
	return r.finish(func(w *frameWriter) error { return w.err })
}

// Close marks each file as complete.
func (r *Recorder) Close() error { return r.finish((*frameWriter).close) }

func (r *Recorder) finish(then func(*frameWriter) error) (first error) {
	for _, w := range r.writers() {
		w.mu.Lock()
		if w.frames != nil {
			w.endFrame()
			if err := then(w.frames); first == nil {
				first = err
			}
		}
		w.mu.Unlock()
	}
	return first
}
