// Package doctor checks what a run needs of this machine, and changes nothing.
package doctor

import (
	"context"
	"fmt"
	"math"
	"os"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/mem"

	"github.com/orderbench/orderbench/internal/cluster"
	"github.com/orderbench/orderbench/internal/litter"
	"github.com/orderbench/orderbench/reports"
	"github.com/orderbench/orderbench/testcontainers"
)

// What the default scenario needs: three brokers and a controller, with heaps of 1 GiB and 512 MiB.
const (
	gib         = 1 << 30
	leastMemory = 2 * gib
	ampleMemory = 4 * gib
	leastDisk   = 1 * gib
	ampleDisk   = 5 * gib
)

// Examine looks at the engine, the image that a run would use, memory, disk and leftovers.
func Examine(ctx context.Context, image string) *reports.Doctor {
	d := new(reports.Doctor)
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	memory, room := uint64(math.MaxUint64), cluster.Room{}
	var err error
	var left []testcontainers.Leftover

	engine, noEngine := testcontainers.Connect(ctx)
	if noEngine != nil {
		d.Add("engine", reports.Unfit, "no container engine answers", "Start Docker (on Debian, make setup), and see that you may use its socket. --cluster embedded needs none.")
		d.Add("image", reports.Doubtful, "not known without an engine", "Start the engine first.")
		room, err = cluster.DiskRoom(os.TempDir())
	} else {
		defer engine.Close()
		examineEngine(ctx, d, engine, image)
		memory = engine.Memory // of its virtual machine, where it has one
		room, err = cluster.EngineRoom(engine)
		left, _ = engine.Leftovers(ctx) // it has just answered
	}

	if host, err := mem.VirtualMemoryWithContext(ctx); err != nil {
		d.Add("memory", reports.Doubtful, err.Error(), "See that about 4 GiB is free.")
	} else {
		memory = min(memory, host.Available)
		d.Add("memory", grade(memory, leastMemory, ampleMemory), fmt.Sprintf("%.1f GiB is available; the default cluster takes 2 to 4", float64(memory)/gib),
			"Close other programs, give Docker more memory, or use --set cluster.brokers=1.")
	}
	if err != nil {
		d.Add("disk", reports.Doubtful, err.Error(), "See that TMPDIR names a directory.")
	} else {
		d.Add("disk", grade(room.Bytes, leastDisk, ampleDisk), fmt.Sprintf("runs may use %.1f GiB of the %s", float64(room.Bytes)/gib, room.Of),
			"Free some space; docker system df shows what the engine holds.")
	}
	examineLeftovers(d, left)
	return d
}

func grade(have, least, ample uint64) reports.Health {
	switch {
	case have < least:
		return reports.Unfit
	case have < ample:
		return reports.Doubtful
	}
	return reports.Fit
}

func examineEngine(ctx context.Context, d *reports.Doctor, engine *testcontainers.Engine, image string) {
	found := fmt.Sprintf("version %s, with %s", engine.Version, reports.Count(engine.CPUs, "core"))
	if engine.Inside != "" {
		found += "; orderbench is in one of its containers, and will join each cluster's network"
	}
	if err := engine.Reachable(); err != nil {
		d.Add("engine", reports.Unfit, found, err.Error())
	} else {
		d.Add("engine", reports.Fit, found, "")
	}
	if name, present := engine.LocalChoice(ctx, image); present {
		d.Add("image", reports.Fit, name, "")
	} else {
		d.Add("image", reports.Doubtful, name+" is not here, so the first run will try to pull it", "docker pull it, or with no registry, make image.")
	}
}

func examineLeftovers(d *reports.Doctor, clusters []testcontainers.Leftover) {
	var dead, kept []string
	for _, l := range clusters {
		if l.Kept {
			kept = append(kept, l.Name)
		} else {
			dead = append(dead, l.Name)
		}
	}
	for _, item := range litter.Left() {
		if item.Dir != "" || item.External {
			dead = append(dead, item.Name())
		}
	}
	switch {
	case dead != nil:
		d.Add("leftovers", reports.Doubtful, "dead runs left "+strings.Join(dead, ", "), "orderbench clean")
	case kept != nil:
		d.Add("leftovers", reports.Fit, "none, but for what was kept on purpose ("+strings.Join(kept, ", ")+"); clean --kept removes that", "")
	default:
		d.Add("leftovers", reports.Fit, "none", "")
	}
}
