package keys

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

func summary(text string, o Options) string {
	if o.Name == "" {
		o.Name = "in"
	}
	s, err := Read(strings.NewReader(text), o)
	if err != nil {
		return err.Error()
	}
	t := s.Columns[0]
	out := fmt.Sprint("null=", t.Nulls)
	for _, id := range t.Busiest(10) {
		out += fmt.Sprintf(" %s=%d", Printable(t.Key(id)), t.Count(id))
	}
	return out
}

func TestEveryFormOfOneSample(t *testing.T) {
	key := Options{Columns: []string{"key"}}
	for name, c := range map[string]struct {
		text string
		Options
	}{
		"kcat":          {"a b\n\nc\na b\n", Options{}},
		"kcat -Z":       {"a b\nNULL\nc\na b", Options{}},
		"Windows":       {"\ufeffa b\r\nnull\r\nc\r\na b\r\n\r\n\r\n", Options{}},
		"UTF-16":        {"\xff\xfea\x00 \x00b\x00\n\x00\n\x00c\x00\n\x00a\x00 \x00b\x00", Options{}},
		"uniq -c":       {"      1 \n      2 a b\n      1 c\n", Options{}},
		"uniq on a Mac": {"   2 a b\n   1 c\n   1\n", Options{}},
		"CSV":           {"id,key\n1,\"a b\"\n2,NULL\n3,c\n4,a b\n", key},
		"a spreadsheet": {"\ufeffsep=;\r\nOrders, by key\r\n\r\nID; Key ;\r\n1;a b;\r\n;;\r\n2;NULL;\r\n3; c;\r\n4;a b;\r\n", key},
		"TSV":           {"key\tid\na b\t1,5\n\\N\t2\nc\t3\nkey\tid\na b\t4\n", key},
		"no header":     {"1|a b\n2|NULL\n3|c\n4|a b\n", Options{Columns: []string{"2"}, NoHeader: true}},
		"one column":    {"key\na b\nNULL\nc\na b\n", Options{Name: "in.CSV"}},
		"JSON lines":    {`{"key":"a\u0020b"}` + "\n\n{}\n" + `{"x":{"key":1},"key":"c"}` + "\r\n" + `{"key":"a b"}`, key},
		"nested":        {`{"k":{"v":"a b"}}` + "\n" + `{"k":null}` + "\n" + `{"k.v":"c"}` + "\n" + `{"k":{"v":"a b"}}`, Options{Columns: []string{"k.v"}}},
	} {
		if got := summary(c.text, c.Options); got != "null=1 a b=2 c=1" {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	key := Options{Columns: []string{"key"}}
	for _, c := range []struct {
		text string
		Options
		want string
	}{
		{"", Options{}, "in: it holds no keys"},
		{"12 Main Street\n7 High Street\n", Options{}, "--input counts or --input lines"},
		{"   1 a\nb\n", Options{Form: Counts}, "in:2: expected a count"},
		{"a\n" + strings.Repeat("x", MaxLine+1), Options{}, "in:2: longer than"},
		{"a\rb\r", Options{}, "carriage return"},
		{"id,key\n1,a\n", Options{Name: "in.csv"}, `name the key with --column; the table has ["id" "key"]`},
		{"id,name\n1,a\n", key, `no header has ["key"]`},
		{"id,key\n1,a\n2\n", key, "in:3: this row has 1 cells"},
		{"id,key\n1,a,b\n", key, "in:2: this row has 3 cells"},
		{"id,key\n1,\"a\n", key, "in:2: extraneous or missing \""},
		{"key,key\n1,2\n", key, "in:1: two columns"},
		{`{"key":1}` + "\n" + `{"key":`, key, "in:2: not one whole JSON object"},
		{`{"id":1}`, key, `no line has the field "key"`},
	} {
		if got := summary(c.text, c.Options); !strings.Contains(got, c.want) {
			t.Errorf("%.40q: %s", c.text, got)
		}
	}
}

func TestTallyMatchesAMap(t *testing.T) {
	rng, tally, want := rand.New(rand.NewPCG(1, 0)), newTally(""), map[string]int64{}
	for range 50_000 {
		key := fmt.Sprint(rng.IntN(1 + rng.IntN(20_000)))
		tally.add([]byte(key), tally.hash([]byte(key)), 1)
		want[key]++
	}
	busiest := tally.Busiest(3)
	above := 0
	for id := range tally.Distinct() {
		if tally.Count(id) != want[string(tally.Key(id))] {
			t.Fatalf("key %s has %d records", tally.Key(id), tally.Count(id))
		} else if tally.Count(id) > tally.Count(busiest[2]) {
			above++
		}
	}
	if tally.Distinct() != len(want) || above > 2 {
		t.Errorf("%d keys of %d, and %d above the third busiest", tally.Distinct(), len(want), above)
	}
}

func TestAnalysis(t *testing.T) {
	const table = "account,shop\n1,1\n1,2\n1,4\n2,1\n2,4\n3,NULL\n3,NULL\n1,1\n"
	s, err := Read(strings.NewReader(table), Options{Columns: []string{"account", "shop"}, Entity: "account"})
	if err != nil {
		t.Fatal(err)
	}
	digit := Partitioner{Name: "digit", Place: func(key []byte, n int) int { return int(key[0]-'0') % n }}
	var got []string
	for _, a := range s.Analyse(Question{Partitions: []int{3, 2}, Partitioners: []Partitioner{digit}, Handler: 10 * time.Millisecond}) {
		for _, l := range a.Layouts {
			got = append(got, fmt.Sprintf("%v useful %d ceiling %.0f moved %.2f split %d", l.Records, l.Useful, l.Ceiling, l.Moved.Keys, *l.Split))
		}
	}
	if text := strings.Join(got, "\n"); text != `[2 4 2] useful 2 ceiling 200 moved 0.00 split 0
[2 6] useful 2 ceiling 133 moved 0.67 split 0
[1 6 1] useful 2 ceiling 133 moved 0.00 split 2
[4 4] useful 2 ceiling 200 moved 0.67 split 3` {
		t.Error(text)
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{"a\nb\n", "   2 a\n", "id;key\n1;a\n", `{"key":"a"}`} {
		f.Add(seed, true)
		f.Add(seed, false)
	}
	f.Fuzz(func(t *testing.T, text string, column bool) {
		var o Options
		if column {
			o.Columns, o.Entity = []string{"key"}, "key"
		}
		s, err := Read(strings.NewReader(text), o)
		if err != nil {
			return
		}
		a := s.Analyse(Question{Partitions: []int{1}, Partitioners: []Partitioner{{Place: func([]byte, int) int { return 0 }}}})[0]
		if a.Layouts[0].Records[0] != a.Records {
			t.Errorf("%d of %d records were placed", a.Layouts[0].Records[0], a.Records)
		}
	})
}
