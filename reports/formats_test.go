package reports

import (
	"bytes"
	"encoding/csv"
	"encoding/xml"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/orderbench/orderbench/internal/check"
	"github.com/orderbench/orderbench/internal/measure"
)

const hostile = "=cmd|<script>alert(1)</script> [x](http://a.example) *b* _c_ @d \x1b[31m\n# e"

// anHour is the largest that a result of an hour's run gets, with a user's text wherever it can be.
func anHour() *Result {
	r := &Result{Verdict: Inconclusive, Summary: hostile, Name: hostile, Topic: "t", Notes: []string{hostile}, Premises: []string{hostile}, Findings: map[string]Finding{}}
	for n := range check.WrongState + 1 {
		r.Findings[n.String()] = Finding{Name: n.String()}
	}
	r.Lag = measure.Lag{Samples: 1, Causes: []string{"healthy"}}
	r.HotKeys = []measure.HotKey{{Key: "<script>alert(1)</script>", Share: 0.5}}
	r.Partitions = make([]measure.Partition, 200)
	r.Latency.Ack.Records = 1
	rng, t := rand.New(rand.NewPCG(1, 0)), &r.Timeline
	t.Step = 3.6
	for i := range 2000 {
		at, row := 1.8*float64(i), make([]int64, len(r.Partitions))
		for p := range row {
			row[p] = rng.Int64N(1000) - 1
		}
		t.LagAt, t.Lag, t.PartitionLag = append(t.LagAt, at), append(t.Lag, rng.Int64N(50)-1), append(t.PartitionLag, row)
		if i%2 == 0 {
			for _, series := range []*[]float64{&t.Produced, &t.Applied, &t.Ack, &t.EndToEnd} {
				*series = append(*series, 1000*rng.Float64())
			}
			r.Faults = append(r.Faults, measure.Fault{Do: "delay", At: at, Until: at + 1, Evidence: hostile})
			r.Rebalances = append(r.Rebalances, measure.Rebalance{At: at})
		}
	}
	return r
}

func written(t *testing.T, format string, r Report) string {
	t.Helper()
	var out bytes.Buffer
	if err := Write(&out, format, r, false); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestUsersTextStaysTextInEveryFormat(t *testing.T) {
	r := anHour()
	page := written(t, "html", r)
	if strings.Contains(page, "<script") || strings.Count(page, "<svg") != 5 || len(page) > 5e6 {
		t.Errorf("the page has a script, or %d charts, or %d bytes", strings.Count(page, "<svg"), len(page))
	}

	markdown := written(t, "markdown", r)
	if want := `\=cmd\|\<script\>alert(1)\</script\> \[x\](http&#8203;://a.example) \*b\* \_c\_ \@&#8203;d  \[31m \#&#8203; e`; !strings.Contains(markdown, "- "+want+"\n") {
		t.Errorf("%.400s", markdown)
	}

	rows, err := csv.NewReader(strings.NewReader(written(t, "csv", r))).ReadAll()
	if err != nil || len(rows) != 2 || !strings.HasPrefix(rows[1][0], "'=cmd") {
		t.Errorf("%q, %v", rows, err)
	}

	var junit junitSuites
	if err := xml.Unmarshal([]byte(written(t, "junit", r)), &junit); err != nil || junit.Suite.Errors != 1 ||
		!strings.Contains(junit.Suite.Cases[0].Error.Message, "<script>") {
		t.Errorf("%+v, %v", junit, err)
	}

	for line := range strings.Lines(written(t, "table", r)) {
		if len([]rune(line)) > width+1 || strings.Contains(line, "\x1b") {
			t.Errorf("%q", line)
		}
	}
}

func TestNumbers(t *testing.T) {
	if got := fmt.Sprint(Number(-123456), " ", Number(-999), " ", Number(1000), " ", figure(0.456), " ", figure(99.96), " ", spans([]int32{0, 1, 2, 5})); got != "-123,456 -999 1,000 0.46 100 0-2, 5" {
		t.Error(got)
	}
}
