package e2e

import (
	"image/color"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestTheHTMLReportDrawsItsChartsInABrowser(t *testing.T) {
	browser, err := exec.LookPath("chromium")
	need(t, err)
	dir := t.TempDir()
	page, picture := filepath.Join(dir, "report.html"), filepath.Join(dir, "report.png")
	run := start(t, "run", "--cluster=embedded", "--duration=2s", "--key=random", "--set=app.handler=1500us", "--format=html")
	must(t, os.WriteFile(page, run.exits(t, 1).stdout.Bytes(), 0o644))

	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--user-data-dir=" + filepath.Join(dir, "profile"), "--window-size=1040,3200", "--screenshot=" + picture,
	}
	if os.Geteuid() == 0 { // it does not start as root otherwise
		args = append(args, "--no-sandbox")
	}
	if out, err := exec.Command(browser, append(args, "file://"+page)...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	file, err := os.Open(picture)
	must(t, err)
	defer file.Close()
	shot, err := png.Decode(file)
	must(t, err)

	pixels := map[color.Color]int{}
	for y := range shot.Bounds().Dy() {
		for x := range shot.Bounds().Dx() {
			pixels[color.RGBAModel.Convert(shot.At(x, y))]++
		}
	}
	for name, c := range map[string]color.RGBA{
		"the produced line": {0, 114, 178, 255}, "the applied line": {230, 130, 0, 255}, "the heat map's darkest cell": {4, 50, 110, 255},
	} {
		if pixels[c] < 50 {
			t.Errorf("%s has %d pixels", name, pixels[c])
		}
	}
}
