package secure

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func (r *reader) tls() *tls.Config {
	r.refuseUnsupported(tlsPlugins)
	c := &tls.Config{MinVersion: tls.VersionTLS12, RootCAs: r.trust()}
	if identity := r.identity(); identity != nil {
		c.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return identity, nil }
	}
	const hostCheck = "ssl.endpoint.identification.algorithm"
	_, given := r.lookup(hostCheck)
	switch algorithm := strings.ToLower(r.get(hostCheck)); {
	case strings.EqualFold(r.get("enable.ssl.certificate.verification"), "false"):
		c.InsecureSkipVerify = true
	case given && (algorithm == "" || algorithm == "none"):
		// Only the host's name goes unchecked, and Go has no switch for that alone.
		c.InsecureSkipVerify, c.VerifyConnection = true, func(s tls.ConnectionState) error {
			_, err := s.PeerCertificates[0].Verify(x509.VerifyOptions{Roots: c.RootCAs, Intermediates: poolOf(s.PeerCertificates[1:])})
			if err != nil {
				return &tls.CertificateVerificationError{Err: err}
			}
			return nil
		}
	case given && algorithm != "https":
		r.refuse(hostCheck, "use https, or leave it empty to accept any host name")
	}
	return c
}

func poolOf(certificates []*x509.Certificate) *x509.CertPool {
	pool := x509.NewCertPool()
	for _, c := range certificates {
		pool.AddCert(c)
	}
	return pool
}

// material is what the first of some properties holds, or names a file of. It is nil if none is set.
func (r *reader) material(names ...string) (name string, data []byte) {
	name, value := r.first(names...)
	if value == "" {
		return name, nil
	}
	if !strings.HasSuffix(name, ".location") {
		return name, []byte(value)
	}
	data, err := readFile(value)
	if err != nil {
		r.refuse(name, "%v", err)
	}
	return name, data
}

// readFile reads a store, or every file in a directory of certificates.
func readFile(path string) (data []byte, err error) {
	if strings.Contains(path, "-----") {
		return nil, errors.New("takes the name of a file, not its contents")
	}
	entries, notDir := os.ReadDir(path)
	if notDir == nil {
		for _, e := range entries {
			one, _ := os.ReadFile(filepath.Join(path, e.Name())) // it may hold other things too
			data = append(append(data, one...), '\n')
		}
		return append(data, '\n'), nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, 16<<20))
}

// trust is the authorities to accept, or nil for the system's.
func (r *reader) trust() *x509.CertPool {
	if r.get("ssl.ca.location") == "probe" {
		return nil
	}
	name, data := r.material("ssl.truststore.certificates", "ssl.ca.pem", "ssl.truststore.location", "ssl.ca.location")
	if data == nil {
		return nil
	}
	s, err := openStore(data, func() string { return r.get("ssl.truststore.password") }, nil)
	if err == nil && len(s.certificates) == 0 {
		err = errors.New("it holds no certificate")
	}
	if err != nil {
		r.refuse(name, "%v", err)
	}
	return poolOf(s.certificates)
}

// identity is the client's own certificate and key, or nil if it has none.
func (r *reader) identity() *tls.Certificate {
	name, data := r.material("ssl.keystore.key", "ssl.key.pem", "ssl.keystore.location", "ssl.key.location")
	chainName, chain := r.material("ssl.keystore.certificate.chain", "ssl.certificate.pem", "ssl.certificate.location")
	if data == nil {
		if chain != nil {
			r.refuse(chainName, "a certificate needs its private key too")
		}
		return nil
	}
	if isPEM(data) {
		data = slices.Concat(chain, []byte("\n"), data)
	}
	s, err := openStore(data, func() string { return r.get("ssl.keystore.password") },
		func() string { return r.get("ssl.key.password", "ssl.keystore.password") })
	if err == nil && (s.key == nil || len(s.certificates) == 0) {
		err = errors.New("it needs both a private key and its certificate")
	} else if err == nil && !s.keyFits() {
		err = errors.New("the private key is not that of the certificate")
	}
	if err != nil {
		r.refuse(name, "%v", err)
	}
	identity := &tls.Certificate{PrivateKey: s.key}
	for _, c := range s.certificates {
		identity.Certificate = append(identity.Certificate, c.Raw)
	}
	return identity
}
