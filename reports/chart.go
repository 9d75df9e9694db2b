package reports

import (
	"errors"
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Chart is a picture that only the HTML format draws. The zero value is none.
type Chart struct {
	Caption string
	inches  float64 // high
	draw    func(*plot.Plot) error
}

// Colours that stay apart for those who confuse red and green.
var (
	blue   = color.RGBA{0, 114, 178, 255}
	orange = color.RGBA{230, 130, 0, 255}
	red    = color.RGBA{198, 40, 40, 255}
	grey   = color.RGBA{110, 118, 130, 255}
	faint  = color.RGBA{228, 231, 235, 255}
	shade  = color.NRGBA{198, 40, 40, 28}
)

var sans = font.Font{Typeface: "Liberation", Variant: "Sans", Size: 10}

func newPlot() *plot.Plot {
	p := plot.New()
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font = sans, sans
		axis.Color, axis.Tick.Color, axis.Tick.Marker = grey, grey, plot.TickerFunc(figureTicks)
	}
	p.Legend.TextStyle.Font, p.Legend.Top = sans, true
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = nil, faint
	p.Add(grid)
	return p
}

// figureTicks are at round steps, and written as the tables write figures.
func figureTicks(least, most float64) (ticks []plot.Tick) {
	rough := max(most-least, 1e-6) / 7
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, factor := range []float64{2, 2.5, 2} {
		if step < rough {
			step *= factor
		}
	}
	for i := math.Ceil(least / step); i*step <= most; i++ {
		label := exact(i * step)
		if step >= 1 {
			label = whole(i * step)
		}
		ticks = append(ticks, plot.Tick{Value: i * step, Label: label})
	}
	return ticks
}

// addLine draws points joined up, with a gap wherever one is NaN, and names them in the legend if name
// is not empty.
func addLine(p *plot.Plot, name string, c color.Color, points plotter.XYs) error {
	for len(points) > 0 {
		n := slices.IndexFunc(points, func(at plotter.XY) bool { return math.IsNaN(at.Y) })
		if n < 0 {
			n = len(points)
		}
		if n > 0 {
			line, err := plotter.NewLine(points[:n])
			if err != nil {
				return err
			}
			line.Color, line.Width = c, vg.Points(1.3)
			if p.Add(line); name != "" {
				p.Legend.Add(name, line)
			}
			name = ""
		}
		points = points[min(n+1, len(points)):]
	}
	return nil
}

func addDots(p *plot.Plot, c color.Color, points plotter.XYs) error {
	if len(points) == 0 {
		return nil
	}
	dots, err := plotter.NewScatter(points)
	if err == nil {
		dots.GlyphStyle = draw.GlyphStyle{Color: c, Radius: vg.Points(3.5), Shape: draw.CircleGlyph{}}
		p.Add(dots)
	}
	return err
}

// nameRows labels the rows of a chart, whose heights are 0, 1, 2 and so on.
func nameRows(p *plot.Plot, names []string) {
	var ticks plot.ConstantTicks
	for i, name := range names {
		ticks = append(ticks, plot.Tick{Value: float64(i), Label: name})
	}
	p.Y.Tick.Marker, p.Y.Min, p.Y.Max = ticks, -0.5, float64(len(names))-0.5
}

// changesChart shows each change with its interval, against no change and the margin.
func changesChart(of string, changes []Change, margin float64) Chart {
	if len(changes) == 0 {
		return Chart{}
	}
	caption := of + ": the change in each metric, with its interval"
	return Chart{caption, 0.8 + 0.28*float64(len(changes)), func(p *plot.Plot) error {
		names, top := make([]string, len(changes)), float64(len(changes))-0.5
		var errs []error
		for i, c := range changes {
			y, colour := float64(len(changes)-1-i), grey
			switch names[int(y)] = c.Metric; c.Call {
			case Regression, Worse:
				colour = red
			case Better:
				colour = blue
			}
			if c.Interval != nil {
				errs = append(errs, addLine(p, "", colour, plotter.XYs{{X: 100 * c.Interval[0], Y: y}, {X: 100 * c.Interval[1], Y: y}}))
			}
			errs = append(errs, addDots(p, colour, plotter.XYs{{X: 100 * c.Estimate, Y: y}}))
		}
		if margin > 0 {
			p.Add(bands{{from: -100 * margin, to: 100 * margin, fill: color.NRGBA{110, 118, 130, 30}}})
		}
		errs = append(errs, addLine(p, "", grey, plotter.XYs{{Y: -0.5}, {Y: top}}))
		nameRows(p, names)
		p.X.Label.Text, p.X.Min, p.X.Max = "change, %", min(p.X.Min, -10), max(p.X.Max, 10)
		return errors.Join(errs...)
	}}
}

func curveChart(steps []CapacityStep) Chart {
	if len(steps) == 0 {
		return Chart{}
	}
	return Chart{"End-to-end latency at each rate; red dots did not hold", 3, func(p *plot.Plot) error {
		var p50, p99, held, broke plotter.XYs
		for _, s := range steps {
			at := plotter.XY{X: s.Rate, Y: max(s.P99, 0.1)}
			if p50, p99 = append(p50, plotter.XY{X: s.Rate, Y: max(s.P50, 0.1)}), append(p99, at); s.Held {
				held = append(held, at)
			} else {
				broke = append(broke, at)
			}
		}
		err := errors.Join(addLine(p, "p99", orange, p99), addLine(p, "p50", blue, p50), addDots(p, orange, held), addDots(p, red, broke))
		logScale(&p.Y)
		p.X.Label.Text, p.Y.Label.Text, p.X.Min, p.Legend.Left = "records a second", "ms", 0, true
		return err
	}}
}

// logScale spans whole powers of ten around the data.
func logScale(axis *plot.Axis) {
	least, most := math.Floor(math.Log10(max(min(axis.Min, 1e9), 0.1))), math.Ceil(math.Log10(max(axis.Max, 1)))
	least = min(least, most-1)
	var ticks plot.ConstantTicks
	for e := least; e <= most; e++ {
		ticks = append(ticks, plot.Tick{Value: math.Pow(10, e), Label: strings.TrimSuffix(figure(math.Pow(10, e)), ".0")})
	}
	axis.Scale, axis.Tick.Marker, axis.Min, axis.Max = plot.LogScale{}, ticks, math.Pow(10, least), math.Pow(10, most)
}

// band is a span of the horizontal axis, marked over the whole height of a chart.
type band struct {
	from, to float64
	label    string
	fill     color.Color // nil for a dashed line at from
}

type bands []band

// Plot implements plot.Plotter.
func (all bands) Plot(c draw.Canvas, p *plot.Plot) {
	x, _ := p.Transforms(&c)
	text := p.X.Tick.Label
	text.Color, text.XAlign, text.YAlign = red, draw.XLeft, draw.YTop
	free := c.Min.X // labels that would overlap are left out
	for _, b := range all {
		left := min(max(x(b.from), c.Min.X), c.Max.X)
		right := min(max(x(b.to), left+1), c.Max.X)
		if b.fill == nil {
			c.StrokeLine2(draw.LineStyle{Color: grey, Width: 0.8, Dashes: []vg.Length{3, 3}}, left, c.Min.Y, left, c.Max.Y)
			continue
		}
		c.FillPolygon(b.fill, []vg.Point{{X: left, Y: c.Min.Y}, {X: right, Y: c.Min.Y}, {X: right, Y: c.Max.Y}, {X: left, Y: c.Max.Y}})
		if b.label != "" && left >= free {
			c.FillText(text, vg.Point{X: left + 2, Y: c.Max.Y}, b.label)
			free = left + text.Width(b.label) + 6
		}
	}
}
