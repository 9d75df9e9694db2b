package secure

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/oauth"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

const jaasName = "sasl.jaas.config"

// ErrNoToken means that the token endpoint gave no token.
var ErrNoToken = errors.New("no OAuth token could be had")

func (r *reader) sasl() sasl.Mechanism {
	r.refuseUnsupported(saslPlugins)
	entry := r.get(jaasName)
	options, wellFormed := parseJAAS(entry)
	if entry != "" && !wellFormed {
		r.refuse(jaasName, `write it as Module required name="value" ...; with the semicolon, and a \ at the very end of each line that goes on`)
	}
	name, mechanism := r.first("sasl.mechanism", "sasl.mechanisms")
	switch strings.ToUpper(mechanism) {
	case "PLAIN":
		user, password := r.login(options)
		return plain.Auth{User: user, Pass: password}.AsMechanism()
	case "SCRAM-SHA-256":
		return r.scram(options).AsSha256Mechanism()
	case "SCRAM-SHA-512":
		return r.scram(options).AsSha512Mechanism()
	case "OAUTHBEARER":
		return r.oauth(options)
	}
	r.refuse(name, useMechanism)
	return nil
}

func (r *reader) login(options map[string]string) (user, password string) {
	user, password = cmp.Or(options["username"], r.get("sasl.username")), cmp.Or(options["password"], r.get("sasl.password"))
	if user == "" || password == "" {
		name, _ := r.first(jaasName, "sasl.username", "sasl.password")
		r.refuse(name, "the login needs a username and a password, in %s or in sasl.username and sasl.password", jaasName)
	}
	return user, password
}

func (r *reader) scram(options map[string]string) scram.Auth {
	user, password := r.login(options)
	return scram.Auth{User: user, Pass: password, IsToken: strings.EqualFold(options["tokenauth"], "true")}
}

func (r *reader) oauth(options map[string]string) sasl.Mechanism {
	const prefix = "sasl.oauthbearer."
	for pair := range strings.FieldsSeq(r.get(prefix + "config")) {
		name, value, _ := strings.Cut(pair, "=")
		options[name] = value
	}
	extensions := map[string]string{}
	for pair := range strings.SplitSeq(r.get(prefix+"extensions"), ",") {
		if name, value, ok := strings.Cut(strings.TrimSpace(pair), "="); ok {
			extensions[name] = value
		}
	}
	for option, value := range options {
		if _, name, ok := strings.Cut(strings.Replace(option, "unsecuredLoginE", "e", 1), "extension_"); ok {
			extensions[name] = value
		}
	}

	var token func() (string, error)
	endpoint := r.get(prefix + "token.endpoint.url")
	at, err := url.Parse(endpoint)
	switch subject := cmp.Or(options["unsecuredLoginStringClaim_sub"], options["principal"]); {
	case endpoint == "" && subject != "":
		token = func() (string, error) { return unsecuredToken(subject) }
	case err == nil && at.Scheme == "file":
		token = func() (string, error) {
			text, err := readFile(cmp.Or(at.Path, at.Opaque))
			return strings.TrimSpace(string(text)), err
		}
	case err == nil && (at.Scheme == "https" || at.Scheme == "http"):
		token = r.clientCredentials(clientcredentials.Config{
			TokenURL:     endpoint,
			ClientID:     cmp.Or(r.get(prefix+"client.credentials.client.id", prefix+"client.id"), options["clientId"]),
			ClientSecret: cmp.Or(r.get(prefix+"client.credentials.client.secret", prefix+"client.secret"), options["clientSecret"]),
			Scopes:       strings.Fields(cmp.Or(r.get(prefix+"scope"), options["scope"])),
		}, options)
	default:
		r.refuse(prefix+"token.endpoint.url", "OAUTHBEARER needs an https, http or file URL here, or the subject of an unsecured token")
	}
	return oauth.Oauth(func(context.Context) (oauth.Auth, error) {
		text, err := token()
		if err != nil {
			return oauth.Auth{}, fmt.Errorf("%w: %w", ErrNoToken, err)
		}
		return oauth.Auth{Token: text, Extensions: extensions}, nil
	})
}

// clientCredentials gives a token that is renewed as it expires. The endpoint's own trust is in the
// JAAS options for Java, and in https.ca.* for librdkafka.
func (r *reader) clientCredentials(c clientcredentials.Config, options map[string]string) func() (string, error) {
	if c.ClientID == "" || c.ClientSecret == "" {
		r.refuse("sasl.oauthbearer.token.endpoint.url", "needs a client id and a client secret; assertions are not supported")
	}
	endpoint := reader{lookup: func(name string) (string, bool) {
		value := cmp.Or(options[name], r.get(strings.Replace("https."+name, ".ssl.", ".", 1)))
		return value, value != ""
	}}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: &tls.Config{RootCAs: endpoint.trust()}}
	if p := endpoint.problem; p != nil {
		name, _ := r.first("https.ca.location", "https.ca.pem", jaasName)
		r.refuse(name, "the token endpoint's trust store: %s", p.Cause)
	}
	source := c.TokenSource(context.WithValue(context.Background(), oauth2.HTTPClient, &http.Client{Transport: transport, Timeout: 10 * time.Second}))
	return func() (string, error) {
		t, err := source.Token()
		if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok { // its body may repeat the request
			return "", fmt.Errorf("the endpoint answered %d", refusal.Response.StatusCode)
		} else if failure, ok := errors.AsType[*url.Error](err); ok {
			return "", failure.Err
		} else if err != nil {
			return "", err
		}
		return t.AccessToken, nil
	}
}

// unsecuredToken is the unsigned token that both clients make, and Kafka accepts, for development.
func unsecuredToken(subject string) (string, error) {
	now := time.Now()
	claims, err := json.Marshal(struct {
		Subject string `json:"sub"`
		Issued  int64  `json:"iat"`
		Expires int64  `json:"exp"`
	}{subject, now.Unix(), now.Add(time.Hour).Unix()})
	encode := base64.RawURLEncoding.EncodeToString
	return encode([]byte(`{"alg":"none"}`)) + "." + encode(claims) + ".", err
}
