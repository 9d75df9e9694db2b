package app

import (
	"context"
	"errors"
	"iter"
	"math/rand/v2"
	"time"

	"github.com/orderbench/orderbench/internal/history"
)

// ErrCrashed is the cause with which a crash ends a handler's context. Any other ending is the
// harness's own doing, and is not held against the application.
var ErrCrashed = errors.New("the pod crashed")

// maxCredit bounds how much oversleeping a worker may make up for.
const maxCredit = 5 * time.Millisecond

// worker is one handler thread. A sleep lasts about a millisecond however little is asked for, and
// spinning would take the brokers' CPU, so it keeps an account: it works off the time it overslept
// before it sleeps again, and its mean time for a record is exact.
type worker struct {
	*App
	pod    *Pod
	use    *meter
	rng    *rand.Rand
	credit time.Duration
	timer  *time.Timer
}

func (w *worker) work(ctx context.Context, share iter.Seq[*history.Batch]) {
	w.callers.Add(1)
	defer w.callers.Add(-1)
	for b := range share {
		if b.Outcome == history.Damaged {
			w.settle(b.Head, b.Records, w.use)
		} else {
			w.handle(ctx, b)
		}
	}
}

func (w *worker) handle(ctx context.Context, b *history.Batch) {
	done := 0 // records before this have their outcome
	finish := func(upTo int, outcome history.Outcome) {
		if upTo == done {
			return
		}
		if outcome == history.Applied {
			w.pod.pass(ctx)
		}
		if ctx.Err() != nil && outcome != history.DeadLettered {
			if outcome = history.Unfinished; errors.Is(context.Cause(ctx), ErrCrashed) {
				outcome = history.Dropped
			}
		}
		head := b.Head
		head.Outcome, head.Offset = outcome, b.OffsetOf(done)
		w.settle(head, b.Records[done:upTo], w.use)
		done = upTo
	}
	spend := func(on int, d time.Duration) {
		if w.credit -= d; w.credit < 0 {
			finish(on, history.Applied)
			w.sleepOffDebt(ctx)
		}
	}

	// By the time of a replay, whatever made the record fail has been put right.
	mayFail := w.FailRate > 0 && b.Flags&history.Replay == 0
	instant := w.Handler == Delay{} && !mayFail && w.Dependency.Time == 0
	for i := 0; i < len(b.Records) && !instant && ctx.Err() == nil; i++ {
		spend(i, w.Handler.Draw(w.rng))
		for w.Dependency.Time > 0 && ctx.Err() == nil {
			took, ok := w.Dependency.call(w.callers.Load())
			if ok {
				w.use.waiting.Add(int64(took - w.Dependency.Time))
				spend(i, took)
				break
			}
			w.use.failures.Add(1)
			w.use.waiting.Add(int64(took + w.Backoff))
			w.callers.Add(-1)
			spend(i, took+w.Backoff)
			w.callers.Add(1)
		}
		for mayFail && w.rng.Float64() < w.FailRate && ctx.Err() == nil {
			w.use.failures.Add(1)
			if w.OnFailure == Retry {
				again := w.Backoff + w.Handler.Draw(w.rng)
				w.use.failing.Add(int64(again))
				spend(i, again)
				continue
			}
			finish(i, history.Applied)
			if w.OnFailure == DeadLetter && ctx.Err() == nil {
				w.DeadLetter(b.Records[i], b.Flags)
				finish(i+1, history.DeadLettered)
			}
			finish(i+1, history.Dropped)
			break
		}
	}
	finish(len(b.Records), history.Applied)
}

func (w *worker) sleepOffDebt(ctx context.Context) {
	began := time.Now()
	if w.timer == nil {
		w.timer = time.NewTimer(-w.credit)
	} else {
		w.timer.Reset(-w.credit)
	}
	select {
	case <-w.timer.C:
		w.credit = min(w.credit+time.Since(began), maxCredit)
	case <-ctx.Done():
	}
}
