package run

import (
	"os"
	"time"

	ps "github.com/shirou/gopsutil/v4/process"
)

// CPUTime is the user and system time of this process so far, or 0 where that cannot be read.
func CPUTime() time.Duration {
	times, err := (&ps.Process{Pid: int32(os.Getpid())}).Times()
	if err != nil {
		return 0
	}
	return time.Duration((times.User + times.System) * float64(time.Second))
}
