package e2e

import (
	"encoding/base64"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
)

const scramLogin = `security.protocol=SASL_SSL
ssl.truststore.location=ca.pem
ssl.truststore.type=PEM
sasl.mechanism=SCRAM-SHA-512
sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required \
  username="alice" \
  password="` + password + `";
`

// keepsSecrets fails if the password is in what a process printed, or in what it saved.
func (p *process) keepsSecrets(t *testing.T, out string) {
	t.Helper()
	all := p.said + p.stdout.String()
	_ = filepath.WalkDir(out, func(path string, _ fs.DirEntry, _ error) error { // a refused run saves nothing
		text, _ := os.ReadFile(path)
		all += string(text)
		return nil
	})
	if strings.Contains(all, "s3cret") {
		t.Error("the password is in the output")
	}
}

func tokenEndpoint(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if id, secret, _ := r.BasicAuth(); id != "alice" || secret != password {
			http.Error(w, "no such client: "+secret+r.FormValue("client_secret"), http.StatusUnauthorized)
			return
		}
		part := func(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) + "." }
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token": "%s%s", "expires_in": 600}`, part(`{"alg":"none"}`), part(fmt.Sprintf(`{"sub":"alice","exp":%d}`, time.Now().Unix()+600)))
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestAnExternalCluster(t *testing.T) {
	leavesNothing(t)
	s := newSecured(t)
	_, err := s.admin.CreateTopic(t.Context(), 1, 1, nil, "orderbench-bystander")
	must(t, err)
	t.Setenv("SECRET", password)
	flat := func(name string) string {
		text, err := os.ReadFile(filepath.Join(s.dir, name))
		must(t, err)
		return strings.ReplaceAll(strings.TrimSpace(string(text)), "\n", " \\\n  ")
	}
	small := func(brokers, config string, more ...string) []string {
		return append([]string{"run", "--cluster", "external", "--brokers", brokers, "--config", config,
			"--duration", "1s", "--rate", "500", "--members", "2", "--partitions", "2", "--format", "json"}, more...)
	}
	const kcat = "security.protocol=sasl_ssl\nssl.ca.location=ca.pem\n"
	oidc := kcat + "sasl.mechanisms=OAUTHBEARER\nsasl.oauthbearer.method=oidc\nsasl.oauthbearer.client.id=alice\nsasl.oauthbearer.token.endpoint.url=" + tokenEndpoint(t)

	for _, c := range []struct {
		file, brokers, text string
		code                int
		says                string
	}{
		{"pem.conf", s.mutual, "security.protocol=ssl\nssl.ca.location=ca.pem\nssl.certificate.location=client.pem\nssl.key.location=locked.key\nssl.key.password=${SECRET}", 0, "mutual TLS"},
		{"inline.properties", s.mutual, "security.protocol=SSL\nssl.truststore.certificates=" + flat("ca.pem") + "\nssl.keystore.certificate.chain=" + flat("client.pem") + "\nssl.keystore.key=" + flat("client.key"), 0, "mutual TLS"},
		{"jks.properties", s.mutual, "security.protocol=SSL\nssl.truststore.location=trust.jks\nssl.keystore.location=client.jks\nssl.keystore.password=" + password, 0, "mutual TLS"},
		{"pkcs12.yml", s.mutual, "spring.kafka:\n  security.protocol: SSL\n  ssl: {trust-store-location: 'classpath:trust.p12', trust-store-password: '${SECRET}', key-store-location: client.p12, key-store-password: '${SECRET}'}", 0, "mutual TLS"},
		{"scram.properties", s.login, scramLogin + "bootstrap.servers=127.0.0.1:1\ngroup.id=production\ngroup.instance.id=production\ntransactional.id=production", 0, "TLS, SASL SCRAM-SHA-512"},
		{"scram.conf", s.login, kcat + "sasl.mechanisms=SCRAM-SHA-256\nsasl.username=alice\nsasl.password=" + password, 0, "SCRAM-SHA-256"},
		{"plain.properties", s.login, strings.NewReplacer("SCRAM-SHA-512", "PLAIN", "scram.Scram", "plain.Plain").Replace(scramLogin), 0, "SASL PLAIN"},
		{"oidc.conf", s.login, oidc + "\nsasl.oauthbearer.client.secret=" + password, 0, "OAUTHBEARER"},
		{"unsecured.conf", s.login, kcat + "sasl.mechanisms=OAUTHBEARER\nsasl.oauthbearer.config=principal=alice", 0, "OAUTHBEARER"},

		{"wrong.properties", s.login, strings.Replace(scramLogin, "hunter2", "hunter3", 1), 2, "SASL_AUTHENTICATION_FAILED"},
		{"no-token.conf", s.login, oidc + "\nsasl.oauthbearer.client.secret=not-s3cret", 2, "the endpoint answered 401"},
		{"untrusted.properties", s.login, strings.Replace(scramLogin, "ca.pem", "stranger.pem", 1), 2, "unknown authority"},
		{"anonymous.conf", s.mutual, "security.protocol=ssl\nssl.ca.location=ca.pem", 2, "tls:"},
		{"locked.properties", s.mutual, "security.protocol=SSL\nssl.keystore.location=client.jks\nssl.keystore.password=not-s3cret", 2, "locked.properties:2"},
	} {
		t.Run(c.file, func(t *testing.T) {
			out := filepath.Join(t.TempDir(), "run")
			p := start(t, small(c.brokers, write(t, s.dir, c.file, c.text), "--out", out)...).exits(t, c.code)
			if p.keepsSecrets(t, out); !strings.Contains(p.said+p.stdout.String(), c.says) {
				t.Errorf("it did not say %q:\n%s%s", c.says, p.said, &p.stdout)
			}
		})
	}
	s.awaitOnly(t, "orderbench-bystander")

	login := write(t, s.dir, "login.properties", scramLogin)
	t.Run("connection faults reach real clients over TLS", func(t *testing.T) {
		r := start(t, small(s.login, login, "--duration", "4s", "--members", "1", "--set", realClient(t, "java"), "--set", realConsumer(t, "java"),
			"--set", "producer.enable.idempotence=false", "--fault", "drop-replies@500ms,for=1s", "--fault", "cut-connections@2s,target=consumers")...).exits(t, 0).result(t)
		if r.Findings["duplicated"].Count == 0 || r.Records.Acked != 2000 {
			t.Errorf("%+v %+v", r.Records, r.Findings)
		}
	})
	t.Run("clean deletes the topic of a killed run and no other", func(t *testing.T) {
		live, killed := start(t, small(s.login, login, "--duration", "10m", "--set", "consumer.group.protocol=consumer")...), start(t, small(s.login, login, "--duration", "10m")...)
		live.await(t, "load")
		killed.await(t, "load")
		retention, err := s.admin.DescribeTopicConfigs(t.Context(), killed.topic())
		must(t, err)
		if i := slices.IndexFunc(retention[0].Configs, func(c kadm.Config) bool { return c.Key == "retention.ms" }); retention[0].Configs[i].MaybeValue() != "3600000" {
			t.Errorf("retention.ms is %s", retention[0].Configs[i].MaybeValue())
		}
		must(t, killed.Process.Kill())
		killed.exits(t, -1)
		clean := []string{"clean", "--cluster", "external", "--brokers", s.login, "--config", login}
		for _, args := range [][]string{{"clean"}, append(clean, "--dry-run"), clean} {
			if !slices.Contains(s.holds(t), killed.topic()) {
				t.Fatalf("the topic was gone before %v", args)
			}
			if said := start(t, args...).exits(t, 0).stdout.String(); !strings.Contains(said, killed.topic()) || strings.Contains(said, live.topic()) {
				t.Errorf("%v said %s", args, said)
			}
		}
		must(t, live.Process.Signal(os.Interrupt))
		live.exits(t, 3)
		s.awaitOnly(t, "orderbench-bystander")
	})
}

// topic is the one that a run on an external cluster has said that it created.
func (p *process) topic() string {
	_, rest, _ := strings.Cut(p.said, "created topic ")
	name, _, _ := strings.Cut(rest, "\n")
	return name
}
