package main

import (
	"encoding/csv"
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/orderbench/orderbench/reports"
)

const brief = " --cluster embedded --duration 400ms --rate 1000 --entities 20 "

// everyFormat checks that a command's report is well formed in each.
func everyFormat(t *testing.T, code int, line string) {
	t.Helper()
	for format, phrase := range map[string]string{"markdown": "## ", "html": "<table>", "junit": "<testcase ", "csv": ",verdict,"} {
		text := orderbench(t, code, line+" --format "+format).stdout
		says(t, text, phrase)
		var err error
		switch format {
		case "junit":
			err = xml.Unmarshal([]byte(text), new(struct{}))
		case "csv":
			_, err = csv.NewReader(strings.NewReader(text)).ReadAll()
		}
		must(t, err)
	}
}

func TestCompare(t *testing.T) {
	t.Parallel()
	out := filepath.Join(t.TempDir(), "out")
	live := orderbench(t, 1, "compare"+brief+"--vary workload.key=random,entity --rounds 2 --out "+out).stdout
	says(t, live, "The best choice is workload.key=entity", "cannot win", "Speed is not judged: with 2 rounds", "simulated")
	fits(t, live)
	if again := orderbench(t, 1, "compare "+out).stdout; again != live {
		t.Errorf("the saved comparison reads differently:\n%s", again)
	}
	everyFormat(t, 1, "compare "+out)
	everyFormat(t, 0, "report "+out+"/arm-1/round-01")
	says(t, orderbench(t, 0, "compare "+out+"/arm-2/round-01 "+out+"/arm-2/round-02").stdout, "not made in random-order pairs")

	must(t, os.RemoveAll(out+"/arm-2/round-02"))
	says(t, orderbench(t, 1, "compare "+out).stdout, "finished 1 of 2 rounds")
	says(t, orderbench(t, 2, "compare --vary producer.acks=1").stderr, "two values or more")
}

func TestSuite(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	suite := func(entries string) string {
		must(t, os.WriteFile(dir+"/suite.yaml", []byte("scenarios:\n"+entries), 0o644))
		return "suite " + dir + "/suite.yaml" + brief
	}
	first := orderbench(t, 0, suite("- random-key\n- {run: random-key, fixed: true}\n")+"--out "+dir+"/first").stdout
	says(t, first, "2 of 2 scenarios", "Failed, as it must")
	fits(t, first)
	before, err := os.ReadFile(dir + "/first/suite.json")
	must(t, err)

	broken := suite("- {run: random-key, set: {workload.key: entity}}\n- {name: new}\n")
	second := decode[reports.Suite](t, orderbench(t, 1, broken+"--format json --baseline "+dir+"/first"))
	says(t, second.Entries[0].Summary+second.Entries[0].Baseline+second.Notes[0], "It must fail, and it passed", "was pass, reordered from", "not in this suite: random-key-fixed")
	if after, _ := os.ReadFile(dir + "/first/suite.json"); string(after) != string(before) {
		t.Error("the baseline changed")
	}
	everyFormat(t, 0, suite("- {name: one}\n"))

	late := orderbench(t, 3, suite("- {name: one}\n- {name: two}\n")+"--duration 10m --timeout 1s --out "+dir+"/late").stdout
	says(t, late, "inconclusive: 2", "the suite's timeout")
	junit, err := os.ReadFile(dir + "/late/junit.xml")
	must(t, err)
	says(t, string(junit), `errors="2"`)
}

func TestCapacity(t *testing.T) {
	t.Parallel()
	c := decode[reports.Capacity](t, orderbench(t, 0,
		"capacity --cluster embedded --duration 3s --rate 120 --precision 100% --members 1 --partitions 1 --set app.handler=6ms --format json"))
	if c.Rate != 120 || c.GaveWay != "handlers" || len(c.Steps) != 2 {
		t.Errorf("%+v", c)
	}
}
