package scenario

import (
	"embed"
	"errors"
	"io/fs"
	"strings"

	"github.com/orderbench/orderbench/internal/spelling"
)

//go:embed catalogue/*.yaml
var catalogue embed.FS

// Catalogue is the names of the built-in scenarios, in alphabetical order.
func Catalogue() (names []string) {
	files, _ := fs.ReadDir(catalogue, "catalogue") // it is compiled in
	for _, f := range files {
		names = append(names, strings.TrimSuffix(f.Name(), ".yaml"))
	}
	return names
}

// Entry is the text of a built-in scenario.
func Entry(name string) ([]byte, error) {
	text, err := catalogue.ReadFile("catalogue/" + name + ".yaml")
	if err != nil {
		return nil, errors.New("not an entry of orderbench scenarios" + spelling.DidYouMean(name, Catalogue()))
	}
	return text, nil
}
