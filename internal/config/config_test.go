package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// review writes files, given as name and text in turn, and reviews the first.
func review(t *testing.T, o Options, files ...string) (*Review, []Problem) {
	t.Helper()
	t.Chdir(t.TempDir())
	for pair := range slices.Chunk(files, 2) {
		if err := os.WriteFile(pair[0], []byte(pair[1]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if o.Files == nil {
		o.Files = files[:1]
	}
	im := Read(o)
	r := im.Review()
	return r, append(im.Problems, r.Problems...)
}

// facts is a review as lines of "section.name=value source status", "risk NAME" and "status KEY".
func facts(r *Review) (all []string) {
	for section, values := range map[string]map[string]Value{"producer": r.Producer, "consumer": r.Consumer, "app": r.App} {
		for name, v := range values {
			all = append(all, fmt.Sprintf("%s.%s=%s %s %s", section, name, v.Value, v.Source, v.Status))
		}
	}
	risks := "risks"
	for _, risk := range r.Risks {
		risks += " " + risk.Scenario
	}
	for _, remark := range r.NotApplied {
		all = append(all, fmt.Sprintf("%s %s: %s", remark.Status, remark.Key, remark.Why))
	}
	return append(all, risks+".", "client "+string(r.Client))
}

func want(t *testing.T, r *Review, problems []Problem, prefixes ...string) {
	t.Helper()
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	all := facts(r)
	for _, prefix := range prefixes {
		if !slices.ContainsFunc(all, func(fact string) bool { return strings.HasPrefix(fact, prefix) }) {
			t.Errorf("%q is not among:\n%s", prefix, strings.Join(slices.Sorted(slices.Values(all)), "\n"))
		}
	}
}

func TestWhatEachDialectComesTo(t *testing.T) {
	t.Setenv("LINGER", "9")
	for name, c := range map[string]struct {
		file, text string
		want       []string
	}{
		"acks=1 turns idempotence off": {"a.properties", "# a comment\n\nacks = 1\nlinger.ms: 7\nbatch.size 100", []string{
			"client java", "producer.acks=1 a.properties:3 applied", "producer.linger.ms=7 a.properties:4 imitated", "producer.batch.size=100",
			"producer.enable.idempotence=false default", "risks acks-one retry-reorder retry-duplicates.",
			"consumer.session.timeout.ms=45000 default", "consumer.auto.offset.reset=latest default", "consumer.enable.auto.commit=true default",
		}},
		"Java's defaults are safe": {"a.properties", "bootstrap.servers=a:1", []string{"risks.", "producer.bootstrap.servers=a:1 a.properties:1 irrelevant"}},
		"what Java would ignore": {"a.properties", "acks=1\nEnable.Idempotence=true\nenable_idempotence=true\nproducer.acks=all\nmax.block.ms=1\nbuffer.memory=99999\nqueue.buffering.max.ms=1", []string{
			"producer.enable.idempotence=false", "ignored Enable.Idempotence", "ignored enable_idempotence", "ignored producer.acks", "ignored queue.buffering.max.ms",
		}},
		"keys for Spring's serializers": {"a.properties", "spring.json.trusted.packages=*\nmax.block.ms=9223372036854775807\nfetch.max.wait.ms=1", []string{
			"producer.max.block.ms=9223372036854775807 a.properties:2 imitated", "consumer.fetch.max.wait.ms=1 a.properties:3 unsupported",
		}},
		"the last line wins": {"a.properties", "acks=1\nacks=all", []string{"producer.acks=all a.properties:2", "ignored acks: it is overridden by a.properties:2", "risks."}},
		"librdkafka and its aliases": {"a.conf", "request.required.acks=1\nqueue.buffering.max.ms=0.5\nssl.ca.location=C:\\users\\ca.pem\ntopic.partitioner=murmur2", []string{
			"client librdkafka", "producer.acks=1 a.conf:1", "producer.linger.ms=0.5", `producer.ssl.ca.location=C:\users\ca.pem`, "risks acks-one retry-reorder retry-duplicates.",
		}},
		"librdkafka's timer commits ahead":  {"kcat.conf", "group.id=g", []string{"client librdkafka", "consumer.isolation.level=read_committed", "risks commit-ahead."}},
		"unless offsets are stored by hand": {"a.conf", "enable.auto.offset.store=false", []string{"client librdkafka", "risks."}},
		"identities are not reused": {"a.properties", "group.id=g\ngroup.instance.id=${POD}\ntransactional.id=tx", []string{
			"consumer.group.id=g a.properties:1 irrelevant", "consumer.group.instance.id=orderbench", "producer.transactional.id=tx a.properties:3 irrelevant",
			"producer.enable.idempotence=true a.properties:3", "risks aborted-read.",
		}},
		"placeholders": {"a.properties", "linger.ms=${env:LINGER}\nretries=${NONE:-3}\nacks=${NONE}\nclient.id=${NONE}", []string{
			"producer.linger.ms=9", "producer.retries=3", "producer.acks=${NONE} a.properties:3 unresolved", "producer.client.id=${NONE} a.properties:4 irrelevant",
		}},
		"code of the user's own": {"a.properties", "partitioner.class=org.apache.kafka.clients.producer.RoundRobinPartitioner\nauto.offset.reset=none", []string{
			"producer.partitioner.class=org.apache.kafka.clients.producer.RoundRobinPartitioner a.properties:1 unsupported",
			"consumer.auto.offset.reset=none a.properties:2 unsupported", "risks unkeyed.",
		}},
		"Spring's relaxed names and units": {"a.yml", `
version: @project.version@
tuning: {linger: "${LINGER}"}
spring.kafka:
  producer.batchSize: 32KB
  producer:
    buffer_memory: 1MB
    properties: {"[linger.ms]": "${tuning.linger}", max: {block.ms: "${NONE:${LINGER}}"}}
  consumer: {fetch-max-wait: 5s, heartbeat-interval: PT2S, isolation-level: READ-COMMITTED, enable-auto-commit: no, bootstrap-servers: [a, b]}
  listener: {concurrency: 3, ack-mode: MANUAL_IMMEDIATE}`, []string{
			"producer.batch.size=32768 a.yml:5", "producer.buffer.memory=1048576", "producer.linger.ms=9", "producer.max.block.ms=9",
			"consumer.fetch.max.wait.ms=5000", "consumer.heartbeat.interval.ms=2000", "consumer.isolation.level=read_committed",
			"consumer.enable.auto.commit=false a.yml:9", "consumer.bootstrap.servers=a,b", "app.concurrency=3", "app.commit=each", "risks.",
		}},
		"what Spring would ignore": {"a.properties", `spring.kafka.producer.acks=1
spring.kafka.producer.enable-idempotence=true
spring.kafka.producer.properties.linger-ms=1
spring.kafka.producer.properties.max.poll.records=1
spring.kafka.properties.isolation.level=read_committed
SPRING_KAFKA_PRODUCER_RETRIES=0
linger.ms=1
server.port=8080`, []string{
			"ignored linger.ms",
			"producer.enable.idempotence=false", "producer.linger.ms=5 default", "consumer.isolation.level=read_uncommitted default", "producer.retries=2147483647",
			"ignored spring.kafka.producer.enable-idempotence: Spring Boot has no such property, and ignores it; did you mean spring.kafka.producer.properties.enable.idempotence?",
			"ignored spring.kafka.producer.properties.linger-ms", "ignored spring.kafka.producer.properties.max.poll.records",
			"ignored spring.kafka.properties.isolation.level", "ignored SPRING_KAFKA_PRODUCER_RETRIES", "consumer.enable.auto.commit=false default",
		}},
		"Spring's order": {"a.yml", "spring.kafka:\n  properties: {acks: 0, retries: 1, linger.ms: 2}\n  producer: {acks: 1, retries: 4, properties.retries: 5}", []string{
			"producer.acks=1", "producer.retries=5", "producer.linger.ms=2",
		}},
		"Spring's timer, bundles and login": {"a.yml", `
spring.ssl.bundle.jks.k.truststore: {location: "classpath:t.jks"}
spring.kafka:
  ssl.bundle: k
  jaas: {enabled: true, login-module: M, options: {password: x}}
  listener: {ack-mode: time, ack-time: 2s, async-acks: true}`, []string{
			"consumer.auto.commit.interval.ms=2000", "consumer.enable.auto.commit=true", "producer.ssl.truststore.location=t.jks",
			"producer.sasl.jaas.config=(redacted) a.yml:5", "risks worker-pool.",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			r, problems := review(t, Options{}, c.file, c.text)
			want(t, r, problems, c.want...)
		})
	}
}

func TestProfiles(t *testing.T) {
	const documents = `spring.kafka.producer.retries: 1
spring.profiles: {active: "${NONE:dev}", group.live: [prod, eu]}
---
spring: {profiles: dev, kafka.producer.retries: 2}
---
spring: {config.activate.on-profile: "prod & !eu", kafka.producer.retries: 3}
---
spring: {config: {activate: {on-profile: [qa, "prod & eu"]}}, kafka.producer.retries: 4}
`
	for profiles, retries := range map[string]string{"": "2", "prod": "3", "prod eu": "4", "qa": "4", "live": "4", "eu": "1", "dev us-east": "5"} {
		r, problems := review(t, Options{Profiles: strings.Fields(profiles)},
			"application.yml", documents, "application-us-east.properties", "spring.kafka.producer.retries=5")
		want(t, r, problems, "producer.retries="+retries+" ")
	}
	r, problems := review(t, Options{}, "a.properties", "spring.kafka.producer.acks=all\n#---\nspring.config.activate.on-profile=dev\nspring.kafka.producer.acks=0")
	want(t, r, problems, "producer.acks=all")
	if _, problems := review(t, Options{Profiles: []string{"prd"}}, "application.yml", documents); len(problems) != 1 {
		t.Errorf("a misspelt profile gave %v", problems)
	}
}

func TestEachOfTwoFilesKeepsToItsRole(t *testing.T) {
	r, problems := review(t, Options{Files: []string{"p.properties", "c.properties"}},
		"p.properties", "acks=all\nrequest.timeout.ms=1111", "c.properties", "group.id=g\nrequest.timeout.ms=2222")
	want(t, r, problems, "producer.request.timeout.ms=1111", "consumer.request.timeout.ms=2222")
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "acks=1\nsasl.jaas.config=M required \\\n  password=\"x\";\nlinger.ms=7\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{clean, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"), wide} {
		r, problems := review(t, Options{}, "a.properties", text)
		if want(t, r, problems, "producer.acks=1 a.properties:1", "producer.linger.ms=7 a.properties:4"); len(r.NotApplied) > 0 {
			t.Error(r.NotApplied)
		}
	}
}

func TestProblemsNameTheirLine(t *testing.T) {
	bomb := "spring: &a0 [x, x]\n"
	for i := range 25 {
		bomb += fmt.Sprintf("k%d: &a%d [*a%d, *a%d]\n", i, i+1, i, i)
	}
	for _, c := range [][3]string{
		{"a.properties", "\nacks=2", "a.properties:2: acks"},
		{"a.properties", "enable.idempotence=true\nacks=1", "a.properties:2: acks: enable.idempotence=true needs"},
		{"a.properties", "colour=red", "would heed nothing"},
		{"a.properties", "\x00\x01", "not text"},
		{"a.properties", strings.Repeat("#\n", MaxFileSize), "larger than 1 MiB"},
		{"a.yml", "spring.kafka.producer:\n  batch-size: 32KiB", "a.yml:2: spring.kafka.producer.batch-size"},
		{"a.yml", "spring.kafka.producer:\n  acks: 1\n  acks: 0", "a.yml:3: the key of line 2"},
		{"a.yml", "spring:\n  a: [", "not valid YAML"},
		{"a.yml", "acks: 1", "nothing under spring"},
		{"a.yml", "spring.kafka: {listener.ack-mode: manual, consumer.enable-auto-commit: true}", "Spring refuses"},
		{"a.yml", bomb, "nested deeper"},
	} {
		if _, problems := review(t, Options{}, c[0], c[1]); !strings.Contains(fmt.Sprint(problems), c[2]) {
			t.Errorf("%.60q gave %v, not %q", c[1], problems, c[2])
		}
	}
}

func TestNoSecretIsShown(t *testing.T) {
	t.Setenv("PASSWORD", "hunter2")
	for _, c := range [][2]string{
		{"a.properties", "acks=1\nsasl.jaas.config=M required \\\n username=\"u\" \\\n password=\"hunter2\";"},
		{"a.properties", "acks=1\nsasl.jaas.config=M required \\ \n password=\"hunter2\";\n password=\\ \n hunter2\n \"hunter2.x\";"},
		{"a.properties", "acks=1 \\\nssl.key.password=hunter2"},
		{"a.properties", "acks=1\nbasic.auth.user.info=u:hunter2\nschema.registry.url=https://u:hunter2@host\nssl.key.password=a${hunter2}"},
		{"a.conf", "sasl.username=u\nsasl.password=${PASSWORD}\nsasl.oauthbearer.client.secret=hunter2"},
		{"a.yml", "spring.datasource.password: hunter2\nspring.kafka: {sasl.password: hunter2, ssl.key-password: hunter2}"},
		{"a.yml", "spring.kafka.ssl.key-password: *hunter2"},
	} {
		if r, problems := review(t, Options{}, c[0], c[1]); strings.Contains(fmt.Sprint(*r, problems), "hunter2") {
			t.Errorf("%q gave %v %v", c[1], *r, problems)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(true, "spring.kafka:\n  producer: {acks: '${a:${b}}', batch-size: 1KB}\na: ${a}\n---\nspring.profiles: '!(a & b)'")
	f.Add(false, "acks=1\\\n 2\nspring.kafka.properties[linger.ms]=${x}\n#---\nspring.profiles.active[0]=\\u00e9")
	f.Add(false, "topic.acks=1\nmax.in.flight=${A:-${B}}")
	f.Fuzz(func(t *testing.T, isYAML bool, text string) {
		path := filepath.Join(t.TempDir(), map[bool]string{true: "a.yml", false: "a.properties"}[isYAML])
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		for name, v := range Read(Options{Files: []string{path}}).Review().Producer {
			if v.Status == "" || v.Source == "" {
				t.Errorf("%s has no status or no source: %+v", name, v)
			}
		}
	})
}
