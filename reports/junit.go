package reports

import (
	"encoding/xml"
	"io"
	"strings"
)

// Case is one test case of a JUnit report.
type Case struct {
	Class, Name string
	Verdict     Verdict
	Message     string
	Detail      []string
	Seconds     float64
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Time    string        `xml:"time,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Suite   struct {
		Name     string      `xml:"name,attr"`
		Tests    int         `xml:"tests,attr"`
		Failures int         `xml:"failures,attr"`
		Errors   int         `xml:"errors,attr"`
		Cases    []junitCase `xml:"testcase"`
	} `xml:"testsuite"`
}

// writeJUnit makes an inconclusive case an error, since a CI system shows a skip as success.
func writeJUnit(w io.Writer, cases []Case) error {
	var all junitSuites
	suite := &all.Suite
	suite.Name, suite.Tests = "orderbench", len(cases)
	for _, c := range cases {
		out := junitCase{Class: c.Class, Name: c.Name, Time: exact(c.Seconds)}
		switch problem := (&junitProblem{c.Message, strings.Join(c.Detail, "\n")}); c.Verdict {
		case Pass:
			out.Output = c.Message
		case Fail:
			out.Failure = problem
			suite.Failures++
		default:
			out.Error = problem
			suite.Errors++
		}
		suite.Cases = append(suite.Cases, out)
	}
	text, err := xml.MarshalIndent(all, "", "  ")
	if err == nil {
		_, err = io.WriteString(w, xml.Header+string(text)+"\n")
	}
	return err
}
