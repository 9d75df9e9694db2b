package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/orderbench/orderbench/internal/client"
	"github.com/orderbench/orderbench/internal/history"
)

// settle waits until every replica is in sync and the log has stopped growing. Before that, a record
// that is missing may only be late, and one that is there may yet be truncated.
func (r *run) settle(ctx context.Context) bool {
	still := 100 * time.Millisecond
	if r.Producer.Typed.Acks == 0 {
		still = 2 * time.Second // nothing says when the last send has arrived
	}
	waiting, cancel := context.WithTimeout(ctx, settleTimeout)
	defer cancel()
	err := client.Until(waiting, func(ctx context.Context) error {
		partitions := int(r.partitions.Load())
		if err := r.admin.Healthy(ctx, partitions); err != nil {
			return err
		}
		before := r.admin.Offsets(ctx, client.End, partitions)
		// A replay goes on adding records, and the drain waits for those.
		if client.Sleep(ctx, still); !r.replaying.Load() && !slices.Equal(before, r.admin.Offsets(ctx, client.End, partitions)) {
			return errors.New("the log is still growing")
		}
		return nil
	})
	if err != nil && ctx.Err() == nil {
		r.breakPremise("the cluster did not settle within %v: %v", settleTimeout, err)
	}
	if err := r.load.close(); err != nil {
		r.abort(err)
	}
	return err == nil
}

// drain lets the application finish the log, and stops it.
func (r *run) drain(ctx context.Context) {
	draining, cancel := context.WithTimeoutCause(ctx, r.Drain, fmt.Errorf("drain, %v, ran out", r.Drain))
	defer cancel()
	err := r.awaitCaughtUp(draining)
	if err == nil {
		leaving, cancel := context.WithTimeout(ctx, teardownTimeout)
		defer cancel()
		err = r.group.stop(leaving)
	}
	r.group.abandon()
	if r.ending.Drained = err == nil; err != nil && ctx.Err() == nil {
		r.breakPremise("the consumers did not finish the log: %v", err)
	}
}

// awaitCaughtUp returns once commits are at the log end and handlers are idle, in two looks running.
// It waits for as long as the application makes progress, and outlasts a session if it makes none.
func (r *run) awaitCaughtUp(ctx context.Context) error {
	c := r.Consumer.Typed
	patience := 30*time.Second + c.Session + c.CommitInterval + 10*r.App.Handler.B
	var last history.Sample
	var outcomes, behind int64
	moved := time.Now()
	outlook := outlook{since: moved}
	for client.Sleep(ctx, 50*time.Millisecond) {
		s, progress := r.look(ctx), r.app.Progress()
		if ctx.Err() != nil {
			break
		}
		known := !slices.Contains(s.End, history.Nowhere) && !slices.Contains(s.Committed, history.Nowhere)
		same := progress.Outcomes == outcomes && (!known || (slices.Equal(s.End, last.End) && slices.Equal(s.Committed, last.Committed)))
		if outcomes = progress.Outcomes; !same {
			moved = time.Now()
		}
		if known {
			last, behind = s, 0
			quiet := time.Duration(0)
			for p, end := range s.End {
				if behind += max(end-s.Committed[p], 0); s.Committed[p] > end {
					quiet = 10 * time.Second // the log was truncated, and the consumer may have yet to notice
				} else if r.App.Command != nil && s.Handled[p] < end {
					quiet = max(quiet, 3*time.Second) // it may have committed records that it has yet to report
				}
			}
			if r.replaying.Load() {
				_, waiting := r.deadLetters.Replayed()
				behind += waiting
			}
			if err := outlook.hopeless(ctx, behind); err != nil {
				return err
			}
			if behind == 0 && same && progress.Idle && time.Since(moved) >= quiet {
				return nil
			}
		}
		if time.Since(moved) > patience {
			state := fmt.Sprint(behind, " records behind")
			if !known {
				state = "their offsets cannot be read"
			}
			err := fmt.Errorf("%s, with no progress for %v", state, patience.Round(time.Second))
			if problem := r.group.problem(); problem != nil {
				return fmt.Errorf("%w; %w", err, problem)
			}
			return err
		}
	}
	return fmt.Errorf("%d records behind when %w", behind, context.Cause(ctx))
}

// outlook spares the user a long wait for a drain that cannot finish.
type outlook struct {
	since  time.Time
	behind int64 // the most so far, seen at since
}

// hopeless fails if, at the pace of the last half minute or more, the work left would take several
// times as long as ctx has.
func (o *outlook) hopeless(ctx context.Context, behind int64) error {
	if behind >= o.behind {
		*o = outlook{time.Now(), behind}
		return nil
	}
	deadline, limited := ctx.Deadline()
	spent := time.Since(o.since).Seconds()
	if needed := spent * float64(behind) / float64(o.behind-behind); limited && spent > 30 && needed > 3*time.Until(deadline).Seconds() {
		return fmt.Errorf("%d records behind, which would take about %.0f s more; raise drain, or lower the rate or app.handler", behind, needed)
	}
	return nil
}

// audit reads the whole log back into the history.
func (r *run) audit(ctx context.Context, settled bool) {
	partitions := int(r.partitions.Load())
	bounds := make([]history.Bounds, partitions)
	read := func(final bool) error {
		waiting, cancel := context.WithTimeout(ctx, 30*time.Second)
		defer cancel()
		return client.Until(waiting, func(ctx context.Context) error {
			s, starts := r.look(ctx), r.admin.Offsets(ctx, client.Start, partitions)
			if slices.Contains(slices.Concat(starts, s.End, s.Committed), history.Nowhere) {
				return errors.New("a leader or the group's coordinator does not answer")
			}
			for p := range bounds {
				if bounds[p].Start = starts[p]; !final {
					bounds[p].End, bounds[p].Committed = s.End[p], s.Committed[p]
				}
			}
			return nil
		})
	}
	err := read(false)
	if err == nil {
		r.ending.Partitions = bounds
		err = r.admin.Audit(ctx, bounds, r.recorder.Log.Write)
		err = errors.Join(err, read(true)) // retention may have run meanwhile
	}
	if r.ending.Audited = settled && err == nil; err != nil && ctx.Err() == nil {
		r.breakPremise("the audit did not finish: %v", err)
	}
}
