package manifest

import (
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// documents returns a node for each object in a file, those in Lists included.
func documents(file File) ([]*yaml.Node, *Finding) {
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), file.Content)
	if err != nil {
		return nil, syntaxFinding(file, err)
	}
	// Files joined with cat keep their byte order marks.
	text = strings.ReplaceAll(text, "\n\ufeff", "\n")
	var objects []*yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(jsonAsYAML(text))); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, syntaxFinding(file, err)
		}
		objects = appendObjects(objects, &document)
	}
}

// appendObjects opens no List that is an alias, so its work is bounded by the file's size.
func appendObjects(objects []*yaml.Node, node *yaml.Node) []*yaml.Node {
	switch {
	case node.Kind == yaml.DocumentNode || node.Kind == yaml.SequenceNode:
		for _, child := range node.Content {
			objects = appendObjects(objects, child)
		}
	case node.Kind == yaml.MappingNode && strings.HasSuffix(textAt(node, "kind"), "List"):
		for i := 0; i < len(node.Content); i += 2 {
			if node.Content[i].Value == "items" {
				objects = appendObjects(objects, node.Content[i+1])
			}
		}
	default:
		objects = append(objects, node)
	}
	return objects
}

var surrogatePair = regexp.MustCompile(`(?i)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}`)

// jsonAsYAML mends the two things that JSON has and YAML lacks: values with no
// separator between them, as jq writes, and escapes in pairs. Other text is left alone.
func jsonAsYAML(text string) string {
	var out strings.Builder
	decoder := json.NewDecoder(strings.NewReader(text))
	for start := 0; ; start = int(decoder.InputOffset()) {
		var value json.RawMessage
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return text
		}
		if lines := strings.Count(text[start:int(decoder.InputOffset())-len(value)], "\n"); start > 0 || lines > 0 {
			out.WriteString(strings.Repeat("\n", max(lines, 1)))
		}
		out.WriteString("--- ")
		out.Write(value)
	}
	return surrogatePair.ReplaceAllStringFunc(out.String(), func(escape string) string {
		var character string
		if json.Unmarshal([]byte(`"`+escape+`"`), &character) != nil || character == `\` {
			return escape
		}
		return character
	})
}

var syntaxError = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)

// slip is a likely cause of a syntax error, and the sign of it in a file.
type slip struct {
	sign *regexp.Regexp
	fix  string
}

var slips = []slip{
	{regexp.MustCompile("(?m)^```"), "remove the lines of ``` that were copied with it"},
	{regexp.MustCompile(`(?m)(^ *|[:-])\x{a0}`), "replace the no-break spaces, which come of copying from a web page, with plain ones"},
	{regexp.MustCompile(`\{\{`), "if this is a Helm template, run helm template and give its output to -f -"},
	{regexp.MustCompile(`(?m)^\s*//`), "remove the // comments"},
	{regexp.MustCompile(`(?m)^ *\t`), "indent with spaces, not tabs"},
}

func syntaxFinding(file File, err error) *Finding {
	parts := syntaxError.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	cause, fix := parts[2], "check the indentation and quotes on this line and the next few"
	if i := slices.IndexFunc(slips, func(s slip) bool { return s.sign.MatchString(file.Content) }); i >= 0 {
		fix = slips[i].fix
	}
	switch {
	case strings.HasPrefix(cause, "unknown anchor"):
		// The library would quote the value, which may be a Secret's.
		cause, fix = "a value starts with * but names no anchor", "put it in quotes"
	case strings.Contains(cause, "UTF-") || strings.Contains(cause, "Unicode") || strings.Contains(cause, "control characters"):
		fix = "save the file as UTF-8 text"
	case strings.Contains(cause, "exceeded max depth"):
		cause, fix = "it is nested too deeply", "remove the nesting"
	}
	return &Finding{Severity: Error, File: file.Name, Line: line, Reason: ReasonSyntax, Message: "not valid YAML or JSON: " + cause + "; " + fix}
}
