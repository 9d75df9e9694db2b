// Package owner names a process so that another can later tell whether it has died.
package owner

import (
	"errors"
	"os"
	"slices"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// Owner is a process on some machine.
type Owner struct {
	Host  string `json:"host"`
	Space string `json:"space"` // of process ids: a container may share its host's name
	PID   int32  `json:"pid"`
	Since int64  `json:"since"` // a Unix time at which it was running; 0 if not known
}

// Self is this process.
func Self() Owner {
	// Where either cannot be read, an empty name is as good as any.
	host, _ := os.Hostname()
	space, _ := os.Readlink("/proc/self/ns/pid")
	return Owner{host, space, int32(os.Getpid()), time.Now().Unix()}
}

// Dead reports whether the process is certainly gone. One that is out of sight may be alive.
func (o Owner) Dead() bool {
	if self := Self(); o.Host != self.Host || (o.Space != self.Space && o.Space != "") {
		return false
	}
	p, err := process.NewProcess(o.PID)
	if err != nil {
		return errors.Is(err, process.ErrorProcessNotRunning)
	}
	// Its id may have passed to another. A start time is only good to within the clock's adjustments.
	const slack = 5 * 60
	born, _ := p.CreateTime()
	status, _ := p.Status()
	return (o.Since > 0 && born/1000 > o.Since+slack) || slices.Contains(status, process.Zombie)
}
