package statuspage

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

// WriteTable writes incidents for a terminal.
func WriteTable(w io.Writer, incidents []Incident) error {
	if len(incidents) == 0 {
		_, err := fmt.Fprintln(w, "No incidents.")
		return err
	}
	var rows strings.Builder
	rows.WriteString("ID\tSTARTED (UTC)\tSTATUS\tIMPACT\tPROVIDERS\tMODELS\tTITLE\n")
	for _, incident := range incidents {
		var started string
		if !incident.StartedAt.IsZero() {
			started = incident.StartedAt.Format("2006-01-02 15:04")
		}
		var providers []string
		for _, t := range incident.providers() {
			providers = append(providers, string(t))
		}
		models := incident.Names()
		if incident.AllModels {
			models = []string{"all"}
		}
		cells := []string{incident.ID, started, incident.Status, string(incident.Impact),
			strings.Join(providers, ","), strings.Join(models, ","), incident.Title}
		for i := range cells {
			cells[i] = cmp.Or(cells[i], "-")
		}
		rows.WriteString(strings.Join(cells, "\t") + "\n")
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(table, rows.String()); err != nil {
		return err
	}
	return table.Flush()
}
