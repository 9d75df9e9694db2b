// Package spelling guesses what a user meant to type.
package spelling

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// DidYouMean suggests the known name that is closest to a wrong one, if any is close. A name that is
// right but in the wrong section counts as close.
func DidYouMean(wrong string, known []string) string {
	if len(wrong) > 200 {
		return ""
	}
	wrong = strings.ToLower(wrong)
	leaf := func(path string) string { return path[strings.LastIndex(path, ".")+1:] }
	best, least := "", min(max(2, len(leaf(wrong))/3), len(wrong)/2)+1
	for _, name := range known {
		d := levenshtein.ComputeDistance(wrong, name)
		switch {
		case strings.NewReplacer("_", ".", "-", ".").Replace(wrong) == name:
			d = 0
		case strings.HasSuffix(name, "."+wrong), strings.Count(name, ".") <= 1 && leaf(name) == leaf(wrong):
			d = min(d, 1)
		case strings.HasPrefix(name, wrong+"."):
			d = min(d, 2)
		}
		if d < least {
			best, least = name, d
		}
	}
	if best == "" {
		return ""
	}
	return "; did you mean " + best + "?"
}
