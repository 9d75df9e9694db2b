//go:build unix

package child

import (
	"os"
	"syscall"
)

// CanSignal reports whether a process can be asked to finish, and frozen.
const CanSignal = true

const stopSignal, continueSignal = syscall.SIGSTOP, syscall.SIGCONT

// signalGroup reaches the program behind a wrapper script too.
func signalGroup(p *os.Process, s syscall.Signal) error { return syscall.Kill(-p.Pid, s) }
