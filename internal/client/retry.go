package client

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Until repeats try until it succeeds, is refused or ctx ends, giving each attempt a few seconds. The
// error is that of the last attempt to finish, which says more than the deadline does.
func Until(ctx context.Context, try func(context.Context) error) error {
	var last error
	for {
		attempt, cancel := context.WithTimeout(ctx, 5*time.Second)
		err := try(attempt)
		cancel()
		if err == nil || errors.Is(err, ErrRefused) {
			return err
		}
		if ctx.Err() == nil || last == nil {
			last = err
		}
		if !Sleep(ctx, 100*time.Millisecond) {
			return fmt.Errorf("gave up waiting: %w", last)
		}
	}
}

// Sleep waits for d, and reports false if ctx ended first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}
