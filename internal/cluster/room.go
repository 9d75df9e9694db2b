package cluster

import (
	"fmt"
	"os"

	"github.com/shirou/gopsutil/v4/disk"

	"github.com/orderbench/orderbench/testcontainers"
)

// Room is the space that a run's data may take somewhere.
type Room struct {
	Bytes      uint64
	Of         string
	Replicated bool // each replica takes its own share
}

// DiskRoom is nine tenths of the free space on the disk that holds dir.
func DiskRoom(dir string) (Room, error) {
	usage, err := disk.Usage(dir)
	if err != nil {
		return Room{}, fmt.Errorf("reading the free space at %s: %w", dir, err)
	}
	return Room{Bytes: usage.Free / 10 * 9, Of: "disk that is free at " + dir}, nil
}

// EngineRoom is the room for brokers' logs. Where the engine's disk is out of sight, in a virtual
// machine, it is a file on this one's.
func EngineRoom(engine *testcontainers.Engine) (room Room, err error) {
	if room, err = DiskRoom(engine.DataDir); err != nil {
		room, err = DiskRoom(os.TempDir())
	}
	room.Replicated = true
	return room, err
}
