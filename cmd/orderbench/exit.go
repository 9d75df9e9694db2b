package main

import (
	"context"
	"errors"

	"github.com/orderbench/orderbench/internal/client"
	"github.com/orderbench/orderbench/internal/run"
	"github.com/orderbench/orderbench/internal/scenario"
	"github.com/orderbench/orderbench/reports"
	"github.com/orderbench/orderbench/testcontainers"
)

const (
	exitFail         = 1
	exitBadInput     = 2
	exitInconclusive = 3
	exitBroken       = 4
)

// verdictError carries a verdict other than pass to the exit code. The report has said the rest.
type verdictError reports.Verdict

func (v verdictError) Error() string { return string(v) }

func verdict(v reports.Verdict) error {
	if v == reports.Pass {
		return nil
	}
	return verdictError(v)
}

// inputError is the user's to put right.
type inputError struct{ error }

func (e inputError) Unwrap() error { return e.error }

func badInput(err error) error {
	if err == nil {
		return nil
	}
	return inputError{err}
}

func exitCode(err error) int {
	v, judged := errors.AsType[verdictError](err)
	_, input := errors.AsType[inputError](err)
	_, problems := errors.AsType[scenario.Problems](err)
	switch {
	case judged && reports.Verdict(v) == reports.Fail:
		return exitFail
	case judged, errors.Is(err, run.ErrInterrupted):
		return exitInconclusive
	case input, problems, errors.Is(err, client.ErrRefused), errors.Is(err, testcontainers.ErrBadConfig):
		return exitBadInput
	}
	return exitBroken
}

// orInterrupted puts an interruption in place of whatever error it caused.
func orInterrupted(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return run.ErrInterrupted
	}
	return err
}
