package config

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	quantity    = regexp.MustCompile(`^(\d{1,12})\s*([a-zA-Z]{0,2})$`)
	isoDuration = regexp.MustCompile(`(?i)^PT([\d.HMS]+)$`)
)

// byteCount reads Spring's DataSize, in which a KB is 1,024 bytes.
func byteCount(text string) (string, error) {
	if m := quantity.FindStringSubmatch(text); m != nil {
		n, _ := strconv.ParseFloat(m[1], 64)
		if unit, ok := map[string]float64{"": 1, "B": 1, "KB": 1 << 10, "MB": 1 << 20, "GB": 1 << 30}[m[2]]; ok {
			return strconv.FormatFloat(n*unit, 'f', 0, 64), nil
		}
	}
	return "", errors.New("use a whole number of B, KB, MB or GB")
}

// milliseconds reads Spring's Duration.
func milliseconds(text string) (string, error) {
	var days bool
	if m := quantity.FindStringSubmatch(text); m != nil {
		text = strings.ToLower(m[1] + cmp.Or(m[2], "ms"))
		if text, days = strings.CutSuffix(text, "d"); days {
			text += "h"
		}
	} else if m := isoDuration.FindStringSubmatch(text); m != nil {
		text = strings.ToLower(m[1])
	}
	d, err := time.ParseDuration(text)
	if err != nil {
		return "", errors.New("use a time such as 500, 500ms, 5s or PT5S")
	} else if days {
		d *= 24
	}
	return strconv.FormatInt(d.Milliseconds(), 10), nil
}

func wholeNumber(text string) (string, error) {
	if n, err := strconv.Atoi(text); err != nil || n < 1 {
		return "", errors.New("use a whole number, 1 or more")
	}
	return text, nil
}

func truth(text string) (string, error) {
	switch strings.ToLower(text) {
	case "true", "on", "yes", "1":
		return "true", nil
	case "false", "off", "no", "0":
		return "false", nil
	}
	return "", errors.New("use true or false")
}

func isolation(text string) (string, error) {
	if level, ok := map[string]string{"readcommitted": "read_committed", "readuncommitted": "read_uncommitted"}[relaxed(text)]; ok {
		return level, nil
	}
	return "", errors.New("use read_committed or read_uncommitted")
}

func ackMode(text string) (string, error) {
	if !slices.Contains([]string{"record", "batch", "time", "count", "counttime", "manual", "manualimmediate"}, relaxed(text)) {
		return "", errors.New("use RECORD, BATCH, TIME, COUNT, COUNT_TIME, MANUAL or MANUAL_IMMEDIATE")
	}
	return relaxed(text), nil
}
