package measure

import (
	"cmp"
	"slices"
	"sort"

	"github.com/orderbench/orderbench/internal/history"
	"github.com/orderbench/orderbench/workloads"
)

// HotKey is one of the busiest keys in the log.
type HotKey struct {
	Key       string  `json:"key"`
	Share     float64 `json:"share"`
	Partition int32   `json:"partition"` // where it was last seen
}

const hotKeyCount = 10

// logShape is how the final log's records lie: among offsets, and among keys.
type logShape struct {
	run        *history.Run
	whole      bool
	partitions map[int32]*[]stretch
	total      int64
	keys       []keyCount // by entity, or by place in the cycle of event types; nil for other keys
}

// stretch is consecutive offsets that all hold records.
type stretch struct{ offset, records, before int64 }

type keyCount struct {
	records   uint32
	partition int32
}

func newLogShape(run *history.Run) *logShape {
	l := &logShape{run: run, partitions: map[int32]*[]stretch{}}
	switch workloads.Key(run.Key) {
	case workloads.KeyEntity:
		l.keys = make([]keyCount, run.Entities)
	case workloads.KeyEventType:
		l.keys = make([]keyCount, workloads.EventCycle)
	}
	return l
}

func (l *logShape) add(b *history.Batch) {
	n := int64(len(b.Records))
	l.total += n
	all := l.partitions[b.Partition]
	if all == nil {
		all = &[]stretch{{offset: b.Offset}}
		l.partitions[b.Partition] = all
	}
	if last := &(*all)[len(*all)-1]; last.offset+last.records == b.Offset {
		last.records += n
	} else {
		*all = append(*all, stretch{b.Offset, n, last.before + last.records})
	}

	if l.keys == nil || b.Outcome != history.Stored || b.Flags&history.Unkeyed != 0 {
		return
	}
	byType := workloads.Key(l.run.Key) == workloads.KeyEventType
	for _, r := range b.Records {
		i := r.Entity
		if byType {
			i = r.Seq % workloads.EventCycle
		}
		if int(i) < len(l.keys) {
			l.keys[i] = keyCount{l.keys[i].records + 1, b.Partition}
		}
	}
}

func (l *logShape) records(partition int32) int64 {
	all := l.partitions[partition]
	if all == nil {
		return 0
	}
	last := (*all)[len(*all)-1]
	return last.before + last.records
}

// position turns an offset into a count of the records before it, so that transaction markers and
// aborted records are not lag. Without a whole log to go by, it is the offset.
func (l *logShape) position(partition int, offset int64) int64 {
	bounds := l.run.Ending.Partitions
	if !l.whole || offset < 0 || partition >= len(bounds) || bounds[partition].Start > 0 {
		return offset
	}
	truncated := max(offset-bounds[partition].End, 0)
	all := l.partitions[int32(partition)]
	if all == nil || offset <= (*all)[0].offset {
		return truncated
	}
	s := (*all)[sort.Search(len(*all), func(i int) bool { return (*all)[i].offset >= offset })-1]
	return s.before + min(offset-s.offset, s.records) + truncated
}

func (l *logShape) hotKeys() []HotKey {
	hot := []HotKey{}
	content := workloads.Content{Key: workloads.Key(l.run.Key)}
	for _, name := range l.run.KeyNames {
		content.Names = append(content.Names, []byte(name))
	}
	for i, k := range l.keys {
		share := float64(k.records) / float64(l.total)
		if k.records == 0 || (len(hot) == hotKeyCount && share <= hot[hotKeyCount-1].Share) {
			continue
		}
		name := string(content.AppendKey(nil, uint32(i), uint32(i)))
		if same := slices.IndexFunc(hot, func(h HotKey) bool { return h.Key == name }); same >= 0 {
			hot[same].Share += share
		} else {
			hot = append(hot, HotKey{name, share, k.partition})
		}
		slices.SortStableFunc(hot, func(a, b HotKey) int { return cmp.Compare(b.Share, a.Share) })
		hot = hot[:min(len(hot), hotKeyCount)]
	}
	for i := range hot {
		hot[i].Share = round(hot[i].Share, 4)
	}
	return hot
}
