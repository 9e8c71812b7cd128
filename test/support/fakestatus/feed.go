package fakestatus

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"
)

const resolved = "resolved"

type document struct {
	Page         page        `json:"page"`
	Status       *indicator  `json:"status,omitempty"`
	Components   []component `json:"components,omitempty"`
	Incidents    []*incident `json:"incidents"`
	Maintenances []incident  `json:"scheduled_maintenances,omitzero"`
}

type page struct {
	Name string `json:"name"`
	URL  string `json:"url"`
}

type indicator struct {
	Indicator string `json:"indicator"`
}

type component struct {
	Component
	Status string `json:"status"`
}

type incident struct {
	ID         string      `json:"id"`
	Name       string      `json:"name"`
	Status     string      `json:"status"`
	Impact     string      `json:"impact"`
	Shortlink  string      `json:"shortlink"`
	CreatedAt  time.Time   `json:"created_at"`
	StartedAt  time.Time   `json:"started_at"`
	UpdatedAt  time.Time   `json:"updated_at"`
	ResolvedAt *time.Time  `json:"resolved_at"`
	Updates    []update    `json:"incident_updates"`
	Components []Component `json:"components"`
}

type update struct {
	Status    string    `json:"status"`
	Body      string    `json:"body"`
	CreatedAt time.Time `json:"created_at"`
}

func (p *Page) history() document {
	return document{Page: page{"Claude", p.URL}, Incidents: append([]*incident{}, p.incidents...)}
}

func (p *Page) summary() document {
	d := p.history()
	d.Incidents = slices.DeleteFunc(d.Incidents, func(i *incident) bool { return i.Status == resolved })
	d.Status, d.Maintenances = &indicator{"none"}, []incident{}
	if len(d.Incidents) > 0 {
		d.Status.Indicator = d.Incidents[0].Impact
	}
	for _, c := range []Component{ClaudeAI, API} {
		status := "operational"
		if slices.ContainsFunc(d.Incidents, func(i *incident) bool { return slices.Contains(i.Components, c) }) {
			status = "partial_outage"
		}
		d.Components = append(d.Components, component{c, status})
	}
	return d
}

func (p *Page) feed(current func() document) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		p.mu.Lock()
		failWith := p.failWith
		body, _ := json.Marshal(current()) // Strings and times always encode.
		p.mu.Unlock()

		if failWith != 0 {
			w.WriteHeader(failWith)
			_, _ = fmt.Fprint(w, "<html><body>Not the feed.</body></html>")
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("ETag", fmt.Sprintf(`W/"%x"`, sha256.Sum256(body)))
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
	}
}
