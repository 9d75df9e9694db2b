//go:build unix && !linux

package child

import "syscall"

// attributes give the process a group of its own.
func attributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
