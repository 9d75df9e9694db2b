// Package metrics serves a run's progress to Prometheus.
package metrics

import (
	"math"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/orderbench/orderbench/internal/run"
)

// Server follows runs, one after another. Its counters go on from one to the next.
type Server struct {
	Address string

	server                       *http.Server
	sent, acked, handled, faults prometheus.Counter
	lag, elapsed                 prometheus.Gauge
	phase                        *prometheus.GaugeVec

	mu   sync.Mutex
	last run.Status
}

// Serve answers at /metrics until Close. With no host in the address, it listens on loopback.
func Serve(address string) (*Server, error) {
	if strings.HasPrefix(address, ":") {
		address = "127.0.0.1" + address
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	create := promauto.With(registry)
	counter := func(name, help string) prometheus.Counter {
		return create.NewCounter(prometheus.CounterOpts{Namespace: "orderbench", Name: name, Help: help})
	}
	gauge := func(name, help string) prometheus.GaugeOpts {
		return prometheus.GaugeOpts{Namespace: "orderbench", Name: name, Help: help}
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	s := &Server{
		Address: listener.Addr().String(), server: &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second},
		sent:    counter("records_sent_total", "Records given to a producer."),
		acked:   counter("records_acked_total", "Records that a broker acknowledged."),
		handled: counter("records_handled_total", "Deliveries that the application has dealt with."),
		faults:  counter("faults_total", "Faults that have struck."),
		lag:     create.NewGauge(gauge("lag_records", "Log end minus committed, over all partitions; NaN if it could not be read.")),
		elapsed: create.NewGauge(gauge("load_elapsed_seconds", "Time since the load began.")),
		phase:   create.NewGaugeVec(gauge("phase", "1 for the phase that the run is in."), []string{"phase"}),
	}
	go func() { _ = s.server.Serve(listener) }() // it ends with Close
	return s, nil
}

// Close stops serving.
func (s *Server) Close() { _ = s.server.Close() }

// Phase notes the phase by its first word, as the rest may name a cluster.
func (s *Server) Phase(name string) {
	word, _, _ := strings.Cut(strings.NewReplacer("set up", "setup", "tear down", "teardown").Replace(name), " ")
	s.mu.Lock()
	defer s.mu.Unlock()
	if word == "setup" {
		s.last = run.Status{}
	}
	s.phase.Reset()
	s.phase.WithLabelValues(word).Set(1)
}

// Status takes a run's totals.
func (s *Server) Status(now run.Status) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sent.Add(float64(now.Sent - s.last.Sent))
	s.acked.Add(float64(now.Acked - s.last.Acked))
	s.handled.Add(float64(now.Handled - s.last.Handled))
	s.faults.Add(float64(now.Faults - s.last.Faults))
	s.elapsed.Set(now.Elapsed.Seconds())
	if s.lag.Set(float64(now.Lag)); now.Lag < 0 {
		s.lag.Set(math.NaN())
	}
	s.last = now
}
