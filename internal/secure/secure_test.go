package secure

import (
	"encoding/pem"
	"io"
	"log"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
)

func resolve(text string) (Access, *Problem) {
	values := map[string]string{}
	for pair := range strings.SplitSeq(text, "|") {
		name, value, _ := strings.Cut(pair, "=")
		values[name] = value
	}
	return Resolve(func(name string) (string, bool) {
		value, ok := values[name]
		return value, ok
	})
}

func TestJAASEntries(t *testing.T) {
	for entry, password := range map[string]string{
		`a.B required username="u" password="p;q=r \"s\"";`: `p;q=r "s"`,
		"a.B REQUIRED\n username = 'u'\tpassword='p\\\\';":  `p\`,
		`a.B required username=u password=p-q;`:             "p-q",
		JAAS("a.B", map[string]string{"password": `"\`}):    `"\`,
	} {
		if options, ok := parseJAAS(entry); !ok || options["password"] != password || !slices.Equal(SecretsIn(entry), []string{password}) {
			t.Errorf("%s gave %q, %t", entry, options, ok)
		}
	}
}

func TestEachProblemNamesItsPropertyAndNoSecret(t *testing.T) {
	const login = "security.protocol=SASL_PLAINTEXT|sasl.mechanism="
	for text, name := range map[string]string{
		"security.protocol=TLS":            "security.protocol",
		"security.protocol=SASL_PLAINTEXT": "sasl.mechanism",
		login + `PLAIN|sasl.jaas.config=M required username="u" password="hunter2"`:             "sasl.jaas.config",
		login + "PLAIN|sasl.password=hunter2":                                                   "sasl.password",
		login + "OAUTHBEARER":                                                                   "sasl.oauthbearer.token.endpoint.url",
		login + "OAUTHBEARER|sasl.login.callback.handler.class=com.example.Handler":             "sasl.login.callback.handler.class",
		"security.protocol=SSL|ssl.ca.location=missing.pem":                                     "ssl.ca.location",
		"security.protocol=SSL|ssl.keystore.location=secure.go|ssl.keystore.password=hunter2":   "ssl.keystore.location",
		"security.protocol=SSL|ssl.key.pem=-----BEGIN PRIVATE KEY----- hunter2 -----END X-----": "ssl.key.pem",
		"security.protocol=SSL|ssl.key.location=-----BEGIN PRIVATE KEY----- hunter2":            "ssl.key.location",
	} {
		if _, p := resolve(text); p == nil || p.Name != name || strings.Contains(p.Cause, "hunter2") {
			t.Errorf("%s gave %+v", text, p)
		}
	}
}

func TestAServerIsVerifiedEvenWithNoHostCheck(t *testing.T) {
	server := httptest.NewUnstartedServer(nil)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	trust := "|ssl.ca.pem=" + string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	const anyHost = "|ssl.endpoint.identification.algorithm="
	for settings, connects := range map[string]bool{"": false, trust: false, anyHost: false, trust + anyHost: true} {
		access, problem := resolve("security.protocol=SSL" + settings)
		if problem != nil {
			t.Fatal(problem)
		}
		access.TLS.ServerName = "not.in.the.certificate"
		conn, err := access.Dial(t.Context(), "tcp", server.Listener.Addr().String())
		if (err == nil) != connects {
			t.Errorf("%.50q: %v", settings, err)
		} else if err == nil {
			conn.Close()
		}
	}
}

func FuzzJAAS(f *testing.F) {
	f.Add(`a.B required password="p\"";`, `"\`)
	f.Fuzz(func(t *testing.T, entry, password string) {
		parseJAAS(entry)
		if options, ok := parseJAAS(JAAS("M", map[string]string{"password": password})); !ok || options["password"] != password {
			t.Errorf("%q came back as %q", password, options)
		}
	})
}
