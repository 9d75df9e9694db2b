// Package testcontainers runs real Apache Kafka nodes in containers, and kills, pauses, isolates and
// restarts them. The image directory holds a recipe for a broker image that needs no registry.
package testcontainers

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/client"
	"github.com/docker/docker/pkg/jsonmessage"
	tc "github.com/testcontainers/testcontainers-go"
)

// The images that are tried when none is named.
const (
	OfficialImage = "apache/kafka:4.4.0"
	LocalImage    = "localhost/orderbench-kafka" // what make image builds
)

// Engine is a connection to Docker, or to anything that speaks its API.
type Engine struct {
	docker  *client.Client
	DataDir string // where it keeps volumes
	Version string
	CPUs    int
	Memory  uint64
	// Inside is the container whose network this process shares, if that is one of the engine's.
	Inside string
	self   string // the container that this process is in, likewise
}

// ErrNoEngine means that no container engine answered.
var ErrNoEngine = errors.New("Docker is not running or cannot be reached: start it (on Debian, make setup), or use --cluster embedded") //nolint:staticcheck // a name

// Connect finds the engine the way testcontainers does.
func Connect(ctx context.Context) (e *Engine, err error) {
	// The reaper needs an image of its own, which a machine without a registry cannot pull.
	// Cluster.Remove and Engine.Leftovers do its work.
	if err := os.Setenv("TESTCONTAINERS_RYUK_DISABLED", "true"); err != nil {
		return nil, err
	}
	defer func() {
		if recover() != nil { // with no engine at all, the library panics
			e, err = nil, ErrNoEngine
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()

	// testcontainers passes over a DOCKER_HOST that does not answer, for any other engine it can find.
	if os.Getenv(client.EnvOverrideHost) != "" {
		named, err := client.NewClientWithOpts(client.FromEnv)
		if err != nil {
			return nil, ErrNoEngine
		}
		defer named.Close()
		if _, err := named.Ping(ctx); err != nil {
			return nil, ErrNoEngine
		}
	}
	docker, err := tc.NewDockerClientWithOpts(ctx)
	if err != nil {
		return nil, ErrNoEngine
	}
	info, err := docker.Client.Info(ctx)
	if err != nil {
		return nil, errors.Join(ErrNoEngine, docker.Close())
	}
	e = &Engine{docker: docker.Client, DataDir: info.DockerRootDir, Version: info.ServerVersion, CPUs: info.NCPU, Memory: uint64(info.MemTotal)}
	e.findSelf(ctx)
	return e, nil
}

// Close closes the connection.
func (e *Engine) Close() error { return e.docker.Close() }

// LocalChoice is the image that a run would use, and whether the engine has it already.
func (e *Engine) LocalChoice(ctx context.Context, named string) (name string, present bool) {
	candidates := []string{OfficialImage, LocalImage}
	if named != "" {
		candidates = []string{named}
	}
	for _, name := range candidates {
		if e.ImageID(ctx, name) != "" {
			return name, true
		}
	}
	return candidates[0], false
}

// ImageID is the id of an image that the engine has, or "".
func (e *Engine) ImageID(ctx context.Context, name string) string {
	found, _ := e.docker.ImageInspect(ctx, name)
	return found.ID
}

// Image chooses the broker image and pulls it if need be, calling pulling first.
func (e *Engine) Image(ctx context.Context, named string, pulling func(image string)) (string, error) {
	name, present := e.LocalChoice(ctx, named)
	if present {
		return name, nil
	}
	pulling(name)
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	progress, err := e.docker.ImagePull(ctx, name, image.PullOptions{})
	if err == nil {
		defer progress.Close()
		err = jsonmessage.DisplayJSONMessagesStream(progress, io.Discard, 0, false, nil)
	}
	if err != nil {
		return "", fmt.Errorf("the image %s is not on this machine and could not be pulled: "+
			"build one with make image, or docker pull one and name it with --image (%w)", name, err)
	}
	return name, nil
}
