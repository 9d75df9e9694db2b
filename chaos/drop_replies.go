package chaos

import (
	"context"
	"time"
)

// dropReplies lets produce requests be written to the log, and loses their acknowledgements.
func dropReplies(ctx context.Context, s *Stage, _ Fault) (blow, error) {
	return disturb(ctx, s.Clients.Networks(Producers), "by a closed connection", func(n Network) func() { return pulse(n.DropReply) })
}

// pulse arms a one-shot fault now and twice a second, so that most requests still get through.
func pulse(arm func(on bool)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		for arm(true); sleep(ctx, 500*time.Millisecond); {
			arm(true)
		}
		arm(false)
	}()
	return func() {
		cancel()
		<-done
	}
}
