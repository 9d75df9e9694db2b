package secure

import (
	"bytes"
	"crypto"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"regexp"
	"strings"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"github.com/youmark/pkcs8"
	"software.sslmate.com/src/go-pkcs12"
)

// store is what a key store or a trust store holds. With a key, the certificates are its chain.
type store struct {
	certificates []*x509.Certificate
	key          crypto.PrivateKey
}

func (s store) keyFits() bool {
	signer, signs := s.key.(crypto.Signer)
	public, comparable := s.certificates[0].PublicKey.(interface{ Equal(crypto.PublicKey) bool })
	return signs && comparable && public.Equal(signer.Public())
}

// A PEM value in a properties file has lost its line ends, so encoding/pem would not find it.
var pemBlock = regexp.MustCompile(`(?s)-----BEGIN ([A-Z ]+)-----(.*?)-----END [A-Z ]+-----`)

func isPEM(data []byte) bool { return pemBlock.Match(data) }

// openStore goes by the content and not by the declared type, as Java does for JKS and PKCS12. A
// password is asked for only if it is needed; with no keyPassword, no key is read.
func openStore(data []byte, password, keyPassword func() string) (s store, err error) {
	switch {
	case isPEM(data):
		return openPEM(data, keyPassword)
	case bytes.HasPrefix(data, []byte{0xfe, 0xed, 0xfe, 0xed}):
		return openJKS(data, password(), keyPassword)
	case keyPassword == nil:
		if s.certificates, err = pkcs12.DecodeTrustStore(data, password()); err == nil {
			return s, nil
		}
	}
	key, leaf, rest, err := pkcs12.DecodeChain(data, password()) // a key store often serves for trust too
	if errors.Is(err, pkcs12.ErrIncorrectPassword) {
		return s, errors.New("the store's password is wrong or missing")
	} else if err != nil {
		return s, errors.New("it is not PEM, JKS, or PKCS12 with one key or with trusted certificates")
	}
	return store{append([]*x509.Certificate{leaf}, rest...), key}, nil
}

var errKey = errors.New("the private key cannot be read: its password is wrong or missing, or it is damaged")

func openPEM(data []byte, keyPassword func() string) (s store, err error) {
	for _, block := range pemBlock.FindAllSubmatch(data, -1) {
		kind := string(block[1])
		if isKey := strings.HasSuffix(kind, "PRIVATE KEY"); kind != "CERTIFICATE" && (!isKey || keyPassword == nil) {
			continue
		}
		der, err := base64.StdEncoding.DecodeString(string(bytes.Join(bytes.Fields(block[2]), nil)))
		if legacy, _ := pem.Decode(block[0]); legacy != nil && legacy.Headers["DEK-Info"] != "" && keyPassword != nil {
			der, err = x509.DecryptPEMBlock(legacy, []byte(keyPassword())) //nolint:staticcheck // openssl genrsa -des3 still writes it
		}
		switch {
		case err != nil:
		case kind == "CERTIFICATE":
			err = s.add(der)
		case kind == "ENCRYPTED PRIVATE KEY":
			s.key, err = pkcs8.ParsePKCS8PrivateKey(der, []byte(keyPassword()))
		case kind == "RSA PRIVATE KEY":
			s.key, err = x509.ParsePKCS1PrivateKey(der)
		case kind == "EC PRIVATE KEY":
			s.key, err = x509.ParseECPrivateKey(der)
		default:
			s.key, err = x509.ParsePKCS8PrivateKey(der)
		}
		if err != nil && kind == "CERTIFICATE" {
			return store{}, errors.New("a certificate in it is damaged")
		} else if err != nil {
			return store{}, errKey
		}
	}
	return s, nil
}

func (s *store) add(der []byte) error {
	c, err := x509.ParseCertificate(der)
	if err == nil {
		s.certificates = append(s.certificates, c)
	}
	return err
}

func openJKS(data []byte, password string, keyPassword func() string) (s store, err error) {
	jks := keystore.New(keystore.WithOrderedAliases())
	// Java reads a trust store with no password, by passing over the digest that ends it.
	if err := jks.Load(bytes.NewReader(data), []byte(password)); err != nil && (password != "" || keyPassword != nil) {
		return s, errors.New("the store's password is wrong or missing, or it is damaged")
	}
	for _, alias := range jks.Aliases() {
		var chain []keystore.Certificate
		if trusted, err := jks.GetTrustedCertificateEntry(alias); err == nil && keyPassword == nil {
			chain = append(chain, trusted.Certificate)
		} else if keyPassword == nil {
			chain, _ = jks.GetPrivateKeyEntryCertificateChain(alias) // the only other kind of entry
		} else if jks.IsPrivateKeyEntry(alias) && s.key == nil {
			entry, err := jks.GetPrivateKeyEntry(alias, []byte(keyPassword()))
			if chain = entry.CertificateChain; err == nil {
				s.key, err = x509.ParsePKCS8PrivateKey(entry.PrivateKey)
			}
			if err != nil {
				return store{}, errKey
			}
		}
		for _, c := range chain {
			err = errors.Join(err, s.add(c.Content))
		}
	}
	return s, err
}
