package config

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/orderbench/orderbench/internal/props"
	"github.com/orderbench/orderbench/internal/secure"
)

// Value is one effective setting.
type Value struct {
	Value  string `json:"value"`
	Source string `json:"source"` // file:line, or default
	Status Status `json:"status"`
	Why    string `json:"why,omitempty"`
}

// Remark is a line that sets nothing.
type Remark struct {
	Key    string `json:"key"`
	Source string `json:"source"`
	Status Status `json:"status"`
	Why    string `json:"why"`
}

// Review is all that can be said of an import with no cluster.
type Review struct {
	Client     props.Client     `json:"client"`
	Why        string           `json:"client_because"`
	Producer   map[string]Value `json:"producer"`
	Consumer   map[string]Value `json:"consumer"`
	App        map[string]Value `json:"app"`
	NotApplied []Remark         `json:"not_applied"`
	Risks      []Risk           `json:"risks"`
	Unjudged   []string         `json:"unjudged"` // settings that may hide a further risk
	Notes      []string         `json:"notes"`

	Problems []Problem `json:"-"` // values that the client would refuse
}

// Remarks are the lines that a user may think have an effect, or that stand for nothing in a run.
func (im *Import) Remarks() []Remark {
	remarks := []Remark{}
	for _, s := range im.Settings {
		r := Remark{s.Key, fmt.Sprint(s.Source), s.Status, s.Why}
		heeded := slices.ContainsFunc(im.Settings, func(other Setting) bool { // by the other role
			return other.Source == s.Source && other.Key == s.Key && other.Status != Ignored
		})
		if (s.Section == "" || (s.Status == Ignored && !heeded)) && !slices.Contains(remarks, r) {
			remarks = append(remarks, r)
		}
	}
	return remarks
}

// given is the properties of a role that have a value for the client to judge.
func (im *Import) given(role props.Role) map[string]string {
	given := map[string]string{}
	for _, s := range im.Settings {
		if s.Section == string(role) && s.Status == "" && s.Missing == "" {
			given[s.Name] = s.Value
		}
	}
	return given
}

// Review works out each effective value, and the risks that follow.
func (im *Import) Review() *Review {
	r := &Review{Client: im.Client, Why: im.Why, App: map[string]Value{}, NotApplied: im.Remarks(), Notes: append([]string{}, im.Notes...)}
	producer, resolved := props.ResolveProducer(im.Client, im.given(props.ProducerRole))
	r.Producer = im.values(r, props.ProducerRole, resolved)
	given := im.given(props.ConsumerRole)
	maps.Copy(given, im.Defaults(given))
	consumer, resolved := props.ResolveConsumer(im.Client, given)
	r.Consumer = im.values(r, props.ConsumerRole, resolved)
	for _, s := range im.Settings {
		if s.Section == App {
			r.App[s.Name] = s.shown(Imitated, s.Why)
		}
	}
	r.Risks, r.Unjudged = im.risks(r, producer, consumer), r.unjudged()
	return r
}

func (r *Review) unjudged() []string {
	names := []string{}
	for _, values := range []map[string]Value{r.Producer, r.Consumer, r.App} {
		for name, v := range values {
			if (v.Status == Unresolved || v.Status == Unsupported || v.Status == Invalid) && !props.IsConnection(name) {
				names = append(names, name)
			}
		}
	}
	for _, remark := range r.NotApplied {
		if remark.Status == Unsupported {
			names = append(names, remark.Key)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (s *Setting) shown(status Status, why string) Value {
	v := Value{props.Shown(s.Name, s.Value), fmt.Sprint(s.Source), status, why}
	if s.Missing != "" && status != Irrelevant {
		v.Status, v.Why = Unresolved, s.Unresolved()
	}
	return v
}

// Unresolved says what a setting lacks. Within a secret, what looks like a placeholder may be part of it.
func (s *Setting) Unresolved() string {
	if props.Secret(s.Name) && !variable.MatchString(s.Missing) {
		return "a placeholder in it has no value"
	}
	return fmt.Sprintf("%.100s has no value", s.Missing)
}

var variable = regexp.MustCompile(`^\$\{([A-Z][A-Z_\d]+|\w+[.:][\w./:-]+)\}$`)

func (im *Import) values(r *Review, role props.Role, resolved props.Resolved) map[string]Value {
	values, canonical := map[string]Value{}, map[string]string{}
	honoured := func(name string) Status {
		if props.Imitated(im.Client, role, name) {
			return Imitated
		}
		return Applied
	}
	for name, value := range resolved.Effective {
		values[name] = Value{Value: value, Source: Source{}.String(), Status: honoured(name)}
		canonical[resolved.Spelled[name]] = name
	}
	for _, note := range resolved.Notes {
		r.Notes = append(r.Notes, string(role)+"."+note)
	}
	for _, p := range resolved.Problems {
		if s := im.find(string(role), p.Name); s == nil { // a default, at odds with what is set
			r.Problems = append(r.Problems, Problem{im.Settings[0].Source, p.Name + ": " + p.Cause})
		} else if !p.Foreign {
			r.Problems = append(r.Problems, Problem{s.Source, s.Key + ": " + p.Cause})
		}
	}
	for _, s := range im.Settings {
		if s.Section != string(role) || s.Status == Ignored {
			continue
		}
		name := cmp.Or(canonical[s.Name], s.Name)
		refused := slices.IndexFunc(resolved.Problems, func(p props.Problem) bool { return p.Name == s.Name })
		switch reason, harmless := resolved.Harmless[s.Name]; {
		case s.Status != "":
			values[name] = s.shown(s.Status, s.Why)
		case harmless:
			values[name] = s.shown(Irrelevant, reason)
		case refused >= 0 && resolved.Problems[refused].Foreign:
			values[name] = s.shown(Unsupported, resolved.Problems[refused].Cause)
		case refused >= 0:
			values[name] = s.shown(Invalid, resolved.Problems[refused].Cause)
		case props.IsConnection(name):
			values[name] = s.shown(connectionStatus(s))
		default:
			values[name] = s.shown(honoured(name), s.Why)
		}
	}
	return values
}

func connectionStatus(s Setting) (Status, string) {
	if why := secure.Unsupported(s.Name, s.Value); why != "" {
		return Unsupported, why
	} else if !secure.Reads(s.Name) {
		return Irrelevant, "connections keep orderbench's settings"
	}
	return Applied, "with --cluster external"
}
