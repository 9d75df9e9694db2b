package cluster

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/orderbench/orderbench/internal/client"
	"github.com/orderbench/orderbench/internal/history"
	"github.com/orderbench/orderbench/internal/secure"
)

// connectTimeout bounds the first contact with brokers that are not ours.
const connectTimeout = 15 * time.Second

// NewExternal provides the cluster at the given addresses. It makes no connection yet.
func NewExternal(seeds []string) *Provider { return &Provider{Kind: External, seeds: seeds} }

// ParseBrokers reads a list of host:port, as bootstrap.servers has it.
func ParseBrokers(list string) (seeds []string, err error) {
	for _, address := range strings.FieldsFunc(list, func(c rune) bool { return c == ',' || c == ' ' }) {
		if _, bare, found := strings.Cut(address, "://"); found {
			address = bare
		}
		host, port, err := net.SplitHostPort(address)
		if n, _ := strconv.Atoi(port); err != nil || host == "" || strings.Contains(host, "@") || n < 1 || n > math.MaxUint16 {
			return nil, errors.New("write each as host:port, with commas between them")
		}
		seeds = append(seeds, address)
	}
	if seeds == nil {
		return nil, errors.New("name at least one, as host:port")
	}
	return seeds, nil
}

// Reach connects to brokers that are running already.
func Reach(ctx context.Context, seeds []string, access secure.Access) (*client.Admin, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	admin, err := client.Connect(ctx, client.Target{Seeds: seeds, Access: access}, 1)
	if err != nil && !errors.Is(err, client.ErrRefused) {
		err = fmt.Errorf("%w; check the addresses, and that security.protocol is the listener's", err)
	}
	if err != nil {
		return nil, fmt.Errorf("connecting to %s (%s): %w", strings.Join(seeds, ","), access, err)
	}
	return admin, nil
}

func (p *Provider) external(ctx context.Context, access secure.Access) (*Cluster, error) {
	admin, err := Reach(ctx, p.seeds, access)
	if err != nil {
		return nil, err
	}
	defer admin.Close()
	return &Cluster{
		Cluster: history.Cluster{Brokers: len(admin.Brokers), ID: admin.ClusterID, Security: access.String()},
		Seeds:   p.seeds, Lasts: true, Close: func() error { return nil },
	}, nil
}
