package e2e

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/orderbench/orderbench/internal/client"
	"github.com/orderbench/orderbench/testcontainers"
)

const password = "hunter2-s3cret"

// secured is a broker that orderbench did not start, with a listener for each way in.
type secured struct {
	dir, network        string // certificates; where it is kafka:9093
	open, mutual, login string
	admin               *kadm.Client
}

func freePort(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	return filepath.Join(dir, name)
}

// certificates are made by the tools that users make theirs with.
func certificates(t *testing.T) string {
	dir := t.TempDir()
	script := exec.Command("bash", "-euc", `
		new() { openssl req -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout $1.key -subj /CN=$1 -out $1.pem "${@:2}"; }
		new ca -x509; new stranger -x509
		for name in broker client; do
			new $name -x509 -CA ca.pem -CAkey ca.key -addext basicConstraints=CA:false -addext subjectAltName=DNS:kafka,IP:127.0.0.1
		done
		cat broker.key broker.pem > broker-store.pem
		openssl pkcs8 -topk8 -in client.key -passout env:P -out locked.key
		openssl pkcs12 -export -in client.pem -inkey client.key -passout env:P -out client.p12
		keytool -importkeystore -srckeystore client.p12 -srcstorepass $P -destkeystore client.jks -deststoretype JKS -deststorepass $P
		keytool -importcert -noprompt -file ca.pem -keystore trust.jks -storetype JKS -storepass $P
		keytool -importcert -noprompt -file ca.pem -keystore trust.p12 -storetype PKCS12 -storepass $P
		chmod -R a+rX .`)
	script.Dir, script.Env = dir, append(os.Environ(), "P="+password)
	if out, err := script.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return dir
}

func brokerImage(t *testing.T) string {
	engine, err := testcontainers.Connect(t.Context())
	must(t, err)
	defer engine.Close()
	image, _ := engine.LocalChoice(t.Context(), os.Getenv("ORDERBENCH_IMAGE"))
	return image
}

func newSecured(t *testing.T) secured {
	s := secured{dir: certificates(t), network: fmt.Sprint("e2e-secured-", os.Getpid()), open: freePort(t), mutual: freePort(t), login: freePort(t)}
	const module = "org.apache.kafka.common.security."
	properties := map[string]string{
		"node.id": "1", "process.roles": "broker,controller", "controller.quorum.voters": "1@127.0.0.1:9099", "log.dirs": "/var/lib/kafka/data",
		"controller.listener.names": "CONTROLLER", "inter.broker.listener.name": "SELF",
		"listeners":                      "OPEN://:9090,MUTUAL://:9091,LOGIN://:9092,POD://:9093,SELF://127.0.0.1:9098,CONTROLLER://127.0.0.1:9099",
		"advertised.listeners":           fmt.Sprintf("OPEN://%s,MUTUAL://%s,LOGIN://%s,POD://kafka:9093,SELF://127.0.0.1:9098", s.open, s.mutual, s.login),
		"listener.security.protocol.map": "OPEN:PLAINTEXT,MUTUAL:SSL,LOGIN:SASL_SSL,POD:SASL_SSL,SELF:PLAINTEXT,CONTROLLER:PLAINTEXT",
		"ssl.keystore.type":              "PEM", "ssl.keystore.location": "/etc/kafka/secrets/broker-store.pem",
		"ssl.truststore.type": "PEM", "ssl.truststore.location": "/etc/kafka/secrets/ca.pem", "listener.name.mutual.ssl.client.auth": "required",
		"sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER", "listener.name.pod.sasl.enabled.mechanisms": "SCRAM-SHA-512",
		"listener.name.login.plain.sasl.jaas.config":         module + `plain.PlainLoginModule required user_alice="` + password + `";`,
		"listener.name.login.scram-sha-256.sasl.jaas.config": module + "scram.ScramLoginModule required;",
		"listener.name.login.scram-sha-512.sasl.jaas.config": module + "scram.ScramLoginModule required;",
		"listener.name.pod.scram-sha-512.sasl.jaas.config":   module + "scram.ScramLoginModule required;",
		"listener.name.login.oauthbearer.sasl.jaas.config":   module + `oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker";`,
		"offsets.topic.replication.factor":                   "1", "offsets.topic.num.partitions": "1", "group.initial.rebalance.delay.ms": "0",
		"log.cleanup.policy": "compact", // which a run must not inherit
	}
	args := []string{"run", "--detach", "--name", s.network, "--network", s.network, "--network-alias", "kafka", "--volume", s.dir + ":/etc/kafka/secrets:ro",
		"-p", s.open + ":9090", "-p", s.mutual + ":9091", "-p", s.login + ":9092", "-e", "CLUSTER_ID=ZTJlLXNlY3VyZWQtbm9kZQ",
		"-e", "KAFKA_JVM_PERFORMANCE_OPTS=-XX:+UseG1GC"}
	for name, value := range properties {
		args = append(args, "-e", "KAFKA_"+strings.ToUpper(strings.NewReplacer(".", "_", "-", "___").Replace(name))+"="+value)
	}
	docker(t, "network", "create", s.network)
	t.Cleanup(func() { docker(t, "network", "rm", s.network) })
	docker(t, append(args, brokerImage(t), "/etc/kafka/docker/run")...)
	t.Cleanup(func() { docker(t, "rm", "--force", "--volumes", s.network) })

	cl, err := kgo.NewClient(kgo.SeedBrokers(s.open), kgo.AlwaysRetryEOF(), kgo.MetadataMinAge(10*time.Millisecond))
	must(t, err)
	t.Cleanup(cl.Close)
	s.admin = kadm.NewClient(cl)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for _, mechanism := range []kadm.ScramMechanism{kadm.ScramSha256, kadm.ScramSha512} {
		must(t, client.Until(ctx, func(ctx context.Context) error {
			altered, err := s.admin.AlterUserSCRAMs(ctx, nil, []kadm.UpsertSCRAM{{User: "alice", Mechanism: mechanism, Iterations: 4096, Password: password}})
			return errors.Join(err, altered.Error())
		}))
	}
	return s
}

// holds is the names of the broker's topics and groups.
func (s secured) holds(t *testing.T) []string {
	t.Helper()
	reply, err := s.admin.Metadata(t.Context())
	must(t, err)
	reply.Topics.FilterInternal()
	groups, err := s.admin.ListGroups(t.Context())
	must(t, err)
	return append(reply.Topics.Names(), groups.Groups()...)
}

// awaitOnly waits until the broker has just these topics and groups; a deletion reaches it a moment late.
func (s secured) awaitOnly(t *testing.T, names ...string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	must(t, client.Until(ctx, func(context.Context) error {
		if held := s.holds(t); !slices.Equal(held, names) {
			return fmt.Errorf("the broker has %v, not %v", held, names)
		}
		return nil
	}))
}
