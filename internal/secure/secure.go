// Package secure turns a client's security properties, in Java's names or librdkafka's, into the TLS
// and SASL settings of a connection. None of its errors repeats a secret.
package secure

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/sasl"
)

// Access is how to connect to a cluster. The zero value is plain text with no login.
type Access struct {
	TLS  *tls.Config
	SASL sasl.Mechanism
}

// Problem is a property that cannot be used.
type Problem struct{ Name, Cause string }

// Lookup gives a property. Resolve asks only for those that the connection needs.
type Lookup func(name string) (value string, ok bool)

// reader keeps the first problem, as later ones tend to follow from it.
type reader struct {
	lookup  Lookup
	problem *Problem
}

// first is the first of some names for one thing that has a value, or else the first name.
func (r *reader) first(names ...string) (name, value string) {
	for _, name := range names {
		if value, _ := r.lookup(name); strings.TrimSpace(value) != "" {
			return name, strings.TrimSpace(value)
		}
	}
	return names[0], ""
}

func (r *reader) get(names ...string) string {
	_, value := r.first(names...)
	return value
}

func (r *reader) refuse(name, format string, args ...any) {
	if r.problem == nil {
		r.problem = &Problem{name, fmt.Sprintf(format, args...)}
	}
}

// Resolve reads the properties and every file that they name. It makes no connection.
func Resolve(lookup Lookup) (Access, *Problem) {
	r := &reader{lookup: lookup}
	var a Access
	switch strings.ToUpper(r.get("security.protocol")) {
	case "", "PLAINTEXT":
	case "SSL":
		a.TLS = r.tls()
	case "SASL_PLAINTEXT":
		a.SASL = r.sasl()
	case "SASL_SSL":
		a.TLS, a.SASL = r.tls(), r.sasl()
	default:
		r.refuse("security.protocol", "use PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL")
	}
	return a, r.problem
}

// Dial opens a connection to a broker, encrypted if it is to be.
func (a Access) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	plain := &net.Dialer{Timeout: 10 * time.Second}
	if a.TLS == nil {
		return plain.DialContext(ctx, network, address)
	}
	return (&tls.Dialer{NetDialer: plain, Config: a.TLS}).DialContext(ctx, network, address)
}

// String names the protocol and the mechanism.
func (a Access) String() string {
	text := "plain text"
	if a.TLS != nil && a.TLS.GetClientCertificate != nil {
		text = "mutual TLS"
	} else if a.TLS != nil {
		text = "TLS"
	}
	if a.SASL != nil {
		text += ", SASL " + a.SASL.Name()
	}
	return text
}
