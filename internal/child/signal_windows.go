package child

import (
	"os"
	"syscall"
)

// CanSignal reports whether a process can be asked to finish, and frozen.
const CanSignal = false

const stopSignal, continueSignal = syscall.Signal(0), syscall.Signal(0)

func attributes() *syscall.SysProcAttr { return nil }

func signalGroup(p *os.Process, s syscall.Signal) error { return p.Signal(s) }
