package child

import "syscall"

// attributes give the process a group of its own, and end it if the harness is killed.
func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
