package keys

import (
	"bytes"
	"fmt"
	"io"
	"strconv"
)

// maxCount keeps totals far from overflow.
const maxCount = 1e11

// readLines reads a key from each line, after a count if the form has one.
func (s *Sample) readLines(in io.Reader) error {
	s.start([]string{"key"}, "")
	cell := make([][]byte, 1)
	var blank, blankSeen int64 // blank lines count only once something follows them
	err := eachLine(in, func(number int, key []byte) error {
		n := int64(1)
		if len(key) == 0 || (key[0] <= ' ' && len(bytes.TrimSpace(key)) == 0) {
			blank++
			return nil
		}
		if s.Form == Counts {
			key = bytes.TrimLeft(key, " ")
			digits := key[:len(key)-len(bytes.TrimLeft(key, "0123456789"))]
			var err error
			if n, err = strconv.ParseInt(string(digits), 10, 64); err != nil || n < 1 || n > maxCount ||
				(len(key) > len(digits) && key[len(digits)] != ' ' && key[len(digits)] != '\t') {
				return atLine(number, "expected a count from 1 to %d, a space and a key, as uniq -c prints", int64(maxCount))
			}
			key = key[min(len(digits)+1, len(key)):]
		} else if blank > 0 {
			if err := s.add(number, [][]byte{nil}, blank); err != nil {
				return err
			}
			blankSeen, blank = blankSeen+blank, 0
		}
		// No key is an empty line to kcat, NULL to kcat -Z, and null to Kafka's console consumer.
		if cell[0] = key; len(key) == 0 || string(key) == "NULL" || string(key) == "null" {
			cell[0] = nil
		}
		return s.add(number, cell, n)
	})
	if blankSeen > 0 {
		s.Notes = append(s.Notes, fmt.Sprintf("blank lines (%d) were counted as records with no key, which is how kcat prints those", blankSeen))
	}
	return err
}
