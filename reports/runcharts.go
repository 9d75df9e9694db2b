package reports

import (
	"errors"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/orderbench/orderbench/internal/history"
)

// Bounds that keep a page small however long the run was.
const (
	maxMarks    = 300
	heatColumns = 150
	heatRows    = 48
)

// overTime is a chart on the run's time axis, with its faults and rebalances marked.
func (r *Result) overTime(caption, unit string, lines func(*plot.Plot) error) Chart {
	t := r.Timeline
	if len(t.LagAt) == 0 {
		return Chart{}
	}
	var marks bands
	for _, f := range r.Faults[:min(len(r.Faults), maxMarks)] {
		marks = append(marks, band{f.At, f.Until, f.Do, shade})
	}
	for _, e := range r.Rebalances[:min(len(r.Rebalances), maxMarks)] {
		marks = append(marks, band{from: e.At})
	}
	if len(marks) > 0 {
		caption += ". Faults are shaded, and rebalances dashed"
	}
	return Chart{caption, 2.3, func(p *plot.Plot) error {
		p.Y.Min = 0
		err := lines(p)
		p.Add(marks)
		p.X.Label.Text, p.Y.Label.Text = "seconds from the start of the load", unit
		p.X.Min, p.X.Max = 0, max(t.LagAt[len(t.LagAt)-1], t.Step*float64(len(t.Applied)))
		return err
	}}
}

func (r *Result) steps(values []float64) (points plotter.XYs) {
	for i, v := range values {
		points = append(points, plotter.XY{X: (float64(i) + 0.5) * r.Timeline.Step, Y: v})
	}
	return points
}

// headroom leaves space above the data for the legend and the faults' names.
func headroom(p *plot.Plot) { p.Y.Max = max(p.Y.Max*1.25, 1) }

func (r *Result) throughputChart() Chart {
	return r.overTime("Throughput", "records a second", func(p *plot.Plot) error {
		defer headroom(p)
		return errors.Join(addLine(p, "produced", blue, r.steps(r.Timeline.Produced)), addLine(p, "applied", orange, r.steps(r.Timeline.Applied)))
	})
}

func (r *Result) latencyChart() Chart {
	return r.overTime("The worst latency in each step", "ms", func(p *plot.Plot) error {
		p.Y.Min = math.Inf(1)
		floor := func(points plotter.XYs) plotter.XYs {
			for i := range points {
				if points[i].Y == 0 { // nothing finished in that step
					points[i].Y = math.NaN()
				}
				points[i].Y = max(points[i].Y, 0.1)
			}
			return points
		}
		defer logScale(&p.Y)
		return errors.Join(addLine(p, "acknowledged", blue, floor(r.steps(r.Timeline.Ack))),
			addLine(p, "end to end", orange, floor(r.steps(r.Timeline.EndToEnd))))
	})
}

func (r *Result) lagChart() Chart {
	return r.overTime("Lag, with a gap where it could not be read", "records", func(p *plot.Plot) error {
		defer headroom(p)
		points := make(plotter.XYs, len(r.Timeline.Lag))
		for i, lag := range r.Timeline.Lag {
			if points[i] = (plotter.XY{X: r.Timeline.LagAt[i], Y: float64(lag)}); lag == history.Nowhere {
				points[i].Y = math.NaN()
			}
		}
		return addLine(p, "", blue, points)
	})
}

// heat is the worst lag in each cell of a grid of partitions by time; NaN where none could be read.
type heat struct {
	cells        [][]float64 // by column, then row
	step, height float64
}

func (h heat) Dims() (columns, rows int) { return len(h.cells), len(h.cells[0]) }
func (h heat) Z(column, row int) float64 { return h.cells[column][row] }
func (h heat) X(column int) float64      { return (float64(column) + 0.5) * h.step }
func (h heat) Y(row int) float64         { return (float64(row)+0.5)*h.height - 0.5 }

// Colors is the heat map's palette, from white to dark blue.
func (heat) Colors() (colours []color.Color) {
	for i := range 32 {
		mix := func(to int) uint8 { return uint8(255 - (255-to)*i/31) }
		colours = append(colours, color.RGBA{mix(4), mix(50), mix(110), 255})
	}
	return colours
}

func (r *Result) heatChart() Chart {
	t, partitions := r.Timeline, len(r.Partitions)
	if len(t.PartitionLag) < 2 || partitions == 0 {
		return Chart{}
	}
	var worst int64 = 1
	for _, row := range t.PartitionLag {
		worst = max(worst, slices.Max(row))
	}
	caption := fmt.Sprintf("Lag by partition: white is none, the darkest is %s, and orange could not be read", Count(worst, "record"))
	chart := r.overTime(caption, "partition", func(p *plot.Plot) error {
		columns, height := min(len(t.LagAt), heatColumns), (partitions+heatRows-1)/heatRows
		h := heat{step: t.LagAt[len(t.LagAt)-1] / float64(columns), height: float64(height)}
		next := 0
		for column := range columns {
			cells := slices.Repeat([]float64{math.NaN()}, (partitions+height-1)/height)
			first := next
			for next < len(t.LagAt) && t.LagAt[next] <= (float64(column)+1.001)*h.step {
				next++
			}
			// A column with no sample of its own shows the nearest before it.
			for _, sample := range t.PartitionLag[max(min(first, next-1), 0):max(next, 1)] {
				for partition, lag := range sample {
					if cell := &cells[partition/height]; lag >= 0 && !(*cell > float64(lag)) {
						*cell = float64(lag)
					}
				}
			}
			h.cells = append(h.cells, cells)
		}
		m := plotter.NewHeatMap(h, h)
		m.Min, m.Max, m.NaN = 0, float64(worst), color.RGBA{253, 230, 195, 255}
		p.Add(m)
		return nil
	})
	chart.inches = 2.8
	return chart
}

func (r *Result) skewChart() Chart {
	if len(r.HotKeys) == 0 {
		return Chart{}
	}
	return Chart{"The busiest keys' share of all records", 0.8 + 0.2*float64(len(r.HotKeys)), func(p *plot.Plot) error {
		var shares plotter.Values
		var names []string
		for _, k := range slices.Backward(r.HotKeys) {
			shares, names = append(shares, 100*k.Share), append(names, fmt.Sprintf("%.30s (partition %d)", plain(k.Key), k.Partition))
		}
		bars, err := plotter.NewBarChart(shares, vg.Points(9))
		if err == nil {
			bars.Horizontal, bars.Color, bars.LineStyle.Width = true, blue, 0
			p.Add(bars)
			nameRows(p, names)
			p.X.Label.Text = "%"
		}
		return err
	}}
}

// lanes follows each of an example's events from its due time, through its partition, to a consumer.
// Lines that cross are events that changed places.
func (e Example) lanes() Chart {
	if len(e.Steps) == 0 {
		return Chart{}
	}
	return Chart{"Each event of " + account(e.Entity) + ", from its due time to its handler", 2.4, func(p *plot.Plot) error {
		var partitions, members []string
		origin := math.Inf(1)
		lane := func(s Step) string {
			if s.Stage == history.Deliveries {
				return s.Member
			}
			return "partition " + known(int64(s.Partition))
		}
		for _, s := range e.Steps {
			if origin = min(origin, s.Due); s.Stage == history.Deliveries {
				members = append(members, lane(s))
			} else if s.Stage == history.Sends {
				partitions = append(partitions, lane(s))
			}
		}
		slices.Sort(members)
		slices.Sort(partitions)
		names := slices.Concat(slices.Compact(members), slices.Compact(partitions), []string{"due"})
		at := func(name string, t float64) plotter.XY {
			return plotter.XY{X: 1000 * (t - origin), Y: float64(slices.Index(names, name))}
		}

		var errs []error
		others := []color.Color{blue, grey, orange, color.RGBA{0, 158, 115, 255}}
		for i, sent := range e.Steps {
			if sent.Stage != history.Sends {
				continue
			}
			colour := others[i%len(others)]
			if sent.Seq == e.Seq {
				colour = red
			}
			path := plotter.XYs{at("due", sent.Due), at(lane(sent), sent.At)}
			errs = append(errs, addLine(p, fmt.Sprint("event ", sent.Seq), colour, path), addDots(p, colour, path))
			for _, s := range e.Steps {
				if s.Stage == history.Deliveries && s.Seq == sent.Seq {
					onward := plotter.XYs{path[1], at(lane(s), s.At)}
					errs = append(errs, addLine(p, "", colour, onward), addDots(p, colour, onward[1:]))
				}
			}
		}
		nameRows(p, names)
		p.X.Label.Text, p.X.Max = "ms from the first due time; a partition's dot is the producer's outcome", max(p.X.Max*1.15, 1)
		return errors.Join(errs...)
	}}
}
