package keys

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The forms that a sample can take.
const (
	Auto   = "auto"
	Lines  = "lines"  // one key to a line, as kcat prints them
	Counts = "counts" // the output of uniq -c
	CSV    = "csv"    // with commas, semicolons, tabs or bars
	JSONL  = "jsonl"
)

// Options say how to read a sample.
type Options struct {
	Name     string // of the file, for messages and for its extension
	Form     string
	Columns  []string // the candidate keys: columns of a table, or fields of JSON lines
	Entity   string   // the column whose order matters, if splitting is to be looked for
	NoHeader bool     // the table has no header, and columns go by number from 1
}

// Sample is what was read.
type Sample struct {
	Form    string
	Columns []*Tally
	Notes   []string

	entities *Tally
	uses     []uses // by column
	intake
}

// uses is which keys each entity had.
type uses struct {
	first []int           // by entity
	more  map[[2]int]bool // entity and key, for keys other than its first; null if it had none twice
}

// lineError places a problem in the file.
type lineError struct {
	line  int
	cause string
}

func (e lineError) Error() string { return fmt.Sprintf("%d: %s", e.line, e.cause) }

func atLine(line int, format string, args ...any) error {
	return lineError{line, fmt.Sprintf(format, args...)}
}

const peekSize = 64 << 10

// Read reads a whole sample.
func Read(r io.Reader, o Options) (*Sample, error) {
	in := bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), peekSize)
	head, err := in.Peek(peekSize)
	s := &Sample{Form: o.Form}
	if err == nil || errors.Is(err, io.EOF) {
		err = s.read(in, bytes.Clone(head), o)
		s.finish()
	}
	if err == nil && s.Columns[0].Records == 0 {
		err = errors.New("it holds no keys")
	}
	if _, placed := errors.AsType[lineError](err); placed {
		return nil, fmt.Errorf("%s:%w", o.Name, err)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", o.Name, err)
	}
	return s, nil
}

func (s *Sample) read(in io.Reader, head []byte, o Options) (err error) {
	switch {
	case bytes.HasPrefix(head, []byte("PK\x03\x04")), bytes.HasPrefix(head, []byte("\x1f\x8b")):
		return errors.New("this is a spreadsheet or a compressed file; save it as CSV, or unpack it first")
	case bytes.Count(head, []byte{0}) > len(head)/3:
		return errors.New("this looks like UTF-16 with no byte-order mark, or binary data; save it as UTF-8")
	case bytes.Contains(head, []byte("\r")) && !bytes.Contains(head, []byte("\n")):
		return errors.New("its lines end in a bare carriage return; save it with LF or CRLF line ends")
	}
	if s.Form == "" || s.Form == Auto {
		if s.Form, err = s.recognise(head, o); err != nil {
			return err
		}
	}
	switch s.Form {
	case CSV:
		return s.readTable(in, head, o)
	case JSONL:
		return s.readJSON(in, o)
	}
	if len(o.Columns) > 0 || o.Entity != "" {
		return fmt.Errorf("read as %s it has no columns; use --input csv or jsonl", s.Form)
	}
	return s.readLines(in)
}

var countedLine = regexp.MustCompile(`^( *)(\d+)([ \t]|$)`)

// recognise tells the form from the options, the file's name and its first lines.
func (s *Sample) recognise(head []byte, o Options) (string, error) {
	lines := strings.Split(strings.ReplaceAll(string(head), "\r\n", "\n"), "\n")
	if len(head) == peekSize && len(lines) > 1 {
		lines = lines[:len(lines)-1] // it may be cut short
	}
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" })
	all := func(test func(string) bool) bool {
		return len(lines) > 0 && !slices.ContainsFunc(lines, func(line string) bool { return !test(line) })
	}
	objects := len(lines) > 0 && strings.HasPrefix(strings.TrimSpace(lines[0]), "{")
	columns := len(o.Columns) > 0 || o.Entity != "" || o.NoHeader

	switch ext := strings.ToLower(filepath.Ext(o.Name)); {
	case ext == ".jsonl" || ext == ".ndjson" || ext == ".json" || (columns && objects):
		return JSONL, nil
	case ext == ".csv" || ext == ".tsv" || columns:
		return CSV, nil
	case all(countedLine.MatchString) && slices.ContainsFunc(lines, func(line string) bool { return strings.ContainsAny(strings.TrimSpace(line), " \t") }):
		// uniq pads its counts to seven places, or on a Mac four.
		if all(func(line string) bool {
			return len(line)-len(strings.TrimLeft(line, " ")) > 0 || strings.IndexAny(line, " \t") >= 4
		}) &&
			slices.ContainsFunc(lines, func(line string) bool { return line[0] == ' ' }) {
			return Counts, nil
		}
		return "", errors.New("every line starts with a number, which may be a count or part of the key; say which with --input counts or --input lines")
	case objects || (len(lines) > 1 && all(func(line string) bool { return strings.ContainsAny(line, ",;\t") })):
		s.Notes = append(s.Notes, "each whole line was taken as a key; --column picks a field of a table or of JSON lines")
	}
	return Lines, nil
}

// eachLine gives fn every line, without its line end.
func eachLine(in io.Reader, fn func(number int, line []byte) error) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(make([]byte, peekSize), MaxLine)
	number := 1
	for ; lines.Scan(); number++ {
		if err := fn(number, lines.Bytes()); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return atLine(number, "longer than %d bytes", MaxLine)
	}
	return lines.Err()
}
