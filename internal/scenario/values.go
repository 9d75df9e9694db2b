package scenario

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/orderbench/orderbench/internal/spelling"
	"github.com/orderbench/orderbench/workloads"
)

func field[T any](path string, to *T, parse func(string) (T, error), format func(T) string) key {
	return key{
		path: path,
		get:  func() string { return format(*to) },
		set: func(text string) error {
			v, err := parse(strings.TrimSpace(text))
			if err == nil {
				*to = v
			}
			return err
		},
	}
}

func text(path string, to *string) key {
	return field(path, to, func(v string) (string, error) {
		if v = strings.Join(strings.Fields(v), " "); len(v) > 300 || strings.ContainsFunc(v, unicode.IsControl) {
			return "", errors.New("use up to 300 bytes of plain text")
		}
		return v, nil
	}, func(v string) string { return v })
}

func verbatim(path string, to *string) key {
	return field(path, to, func(v string) (string, error) { return v, nil }, func(v string) string { return v })
}

func parseWord(text string) (string, error) { return strings.ToLower(text), nil }

func choice[T ~string](path string, to *T, choices ...T) key {
	names := make([]string, len(choices))
	for i, c := range choices {
		names[i] = string(c)
	}
	return field(path, to, func(text string) (T, error) {
		if text = strings.ToLower(text); !slices.Contains(names, text) {
			return "", errors.New("use " + oneOf(names) + spelling.DidYouMean(text, names))
		}
		return T(text), nil
	}, func(v T) string { return string(v) })
}

func boolean(path string, to *bool) key {
	return field(path, to, func(text string) (bool, error) {
		if text = strings.ToLower(text); text != "true" && text != "false" {
			return false, errors.New("use true or false")
		}
		return text == "true", nil
	}, strconv.FormatBool)
}

var numberSyntax = regexp.MustCompile(`^[-+]?(\d[\d_]*\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

// parseNumber takes 10000, 10_000 and 1e4. It refuses 10,000, which is ten in much of the world.
func parseNumber(text string) (float64, bool) {
	v, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64)
	return v, err == nil && numberSyntax.MatchString(text)
}

func integer[T int | int64](path string, to *T, least, most T) key {
	return field(path, to, func(text string) (T, error) {
		v, ok := parseNumber(text)
		// 10.000 is ten thousand in much of the world, so a point is refused even before zeros.
		if !ok || v != math.Trunc(v) || v < float64(least) || v > float64(most) ||
			(strings.Contains(text, ".") && !strings.ContainsAny(text, "eE")) {
			return 0, fmt.Errorf("use a whole number from %d to %d, in plain digits", least, most)
		}
		return T(v), nil
	}, func(v T) string { return strconv.FormatInt(int64(v), 10) })
}

func parseSeed(text string) (uint64, error) {
	seed, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return 0, errors.New("use a whole number, 0 or more")
	}
	return seed, nil
}

func rate(path string, to *float64) key {
	return field(path, to, func(text string) (float64, error) {
		if strings.EqualFold(text, "max") {
			return 0, nil
		}
		v, ok := parseNumber(strings.TrimSuffix(text, "/s"))
		if !ok || v < 0.01 || v > workloads.MaxRate {
			return 0, fmt.Errorf("use records a second, above 0 and up to %d, in plain digits; or max", workloads.MaxRate)
		}
		return v, nil
	}, func(v float64) string {
		if v == 0 {
			return "max"
		}
		return strconv.FormatFloat(v, 'f', -1, 64)
	})
}

func percent(path string, to *float64) key {
	return field(path, to, ParsePercent, FormatPercent)
}

// ParsePercent reads 5% as 0.05. A bare 5 or 0.05 could mean either, and is refused.
func ParsePercent(text string) (float64, error) {
	number, marked := strings.CutSuffix(text, "%")
	v, ok := parseNumber(strings.TrimSpace(number))
	if !ok || v < 0 || v > 100 || (!marked && v != 0) {
		return 0, errors.New("use a percentage from 0% to 100%, with the % sign")
	}
	return v / 100, nil
}

// FormatPercent writes 0.05 as 5%.
func FormatPercent(share float64) string { return strconv.FormatFloat(share*100, 'g', 12, 64) + "%" }

func duration(path string, to *time.Duration, least time.Duration) key {
	return field(path, to, func(text string) (time.Duration, error) {
		d, err := time.ParseDuration(strings.ToLower(strings.Join(strings.Fields(text), "")))
		switch {
		case err != nil:
			return 0, errors.New("use a time with its unit, such as 500ms, 30s or 5m")
		case d < least || d > maxLength:
			return 0, fmt.Errorf("use a time from %v to %.0fh", least, maxLength.Hours())
		}
		return d, nil
	}, func(d time.Duration) string { return strings.ReplaceAll(d.String(), "µ", "u") })
}

var (
	sizeSyntax = regexp.MustCompile(`^(.*?)\s*([kmgt]i?b|b)?$`)
	sizeUnits  = map[string]float64{
		"": 1, "b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12, "kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40,
	}
)

func sizeBetween(least, most int) func(string) (int, error) {
	return func(text string) (int, error) {
		if parts := sizeSyntax.FindStringSubmatch(strings.ToLower(text)); parts != nil {
			v, ok := parseNumber(parts[1])
			if v *= sizeUnits[parts[2]]; ok && v == math.Trunc(v) && v >= float64(least) && v <= float64(most) {
				return int(v), nil
			}
		}
		return 0, fmt.Errorf("use whole bytes from %d to %d, such as 256, 1KiB or 2GB", least, most)
	}
}
