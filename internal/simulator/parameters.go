package simulator

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	dataflow "google.golang.org/api/dataflow/v1b3"
)

type violationList []violation

type violation struct {
	Parameter   string `json:"parameter"`
	Description string `json:"description"`
}

func (v *violationList) add(parameter, format string, args ...any) {
	*v = append(*v, violation{parameter, fmt.Sprintf(format, args...)})
}

func (v *violationList) toError() error {
	if len(*v) == 0 {
		return nil
	}
	err := newHTTPError(http.StatusBadRequest, "The template parameters are invalid. Details: ")
	for _, entry := range *v {
		err.Message += "\n" + entry.Parameter + ": " + entry.Description
	}
	err.Details = []any{map[string]any{
		"@type":               "type.googleapis.com/google.dataflow.v1beta3.InvalidTemplateParameters",
		"parameterViolations": *v,
	}}
	return err
}

// checkParameters validates l against its template's metadata, and moves pipeline options into its environment.
func (s *Simulator) checkParameters(l *launch) error {
	var violations violationList
	l.mergeTextOptions(s.config.RejectBarePipelineOptions, &violations)
	if l.template.metadata == nil {
		return violations.toError()
	}
	undeclared := maps.Clone(l.parameters)
	for _, declared := range l.template.metadata.Parameters {
		delete(undeclared, declared.Name)
		s.checkDeclared(l, declared, &violations)
	}
	unexpected := slices.DeleteFunc(slices.Sorted(maps.Keys(undeclared)), func(name string) bool { return s.acceptsUndeclared(l, name) })
	if l.kind == classicLaunch && len(unexpected) > 0 && len(violations) == 0 {
		return newInvalidArgumentError("The workflow could not be created. Causes: %s",
			formatWithTraceID("Found unexpected parameters: ['%s']", strings.Join(unexpected, "', '")))
	}
	for _, name := range unexpected {
		violations.add(name, "Unrecognized parameter")
	}
	return violations.toError()
}

func (s *Simulator) checkDeclared(l *launch, declared *dataflow.ParameterMetadata, violations *violationList) {
	value, given := l.parameters[declared.Name]
	if !given && !declared.IsOptional {
		violations.add(declared.Name, "Missing required parameter")
	}
	matchesValue := func(pattern string) bool { return s.matchesPattern(pattern, value) }
	if s.config.AnyRegexSuffices && slices.ContainsFunc(declared.Regexes, matchesValue) {
		return
	}
	for _, pattern := range declared.Regexes {
		switch {
		case value == "" || s.matchesPattern(pattern, value):
		case s.quotesRejectedValues(l):
			violations.add(declared.Name, "Parameter didn't match regex '%s': %s", pattern, value)
		default:
			violations.add(declared.Name, "Parameter didn't match regex '%s'", pattern)
		}
	}
}

// matchesPattern reports whether value matches pattern. A pattern that Go cannot compile matches any value.
func (s *Simulator) matchesPattern(pattern, value string) bool {
	if !s.config.RegexesMatchAnywhere {
		pattern = "^(?:" + pattern + ")$"
	}
	matched, err := regexp.MatchString(pattern, value)
	return matched || err != nil
}

func (s *Simulator) acceptsUndeclared(l *launch, name string) bool {
	switch {
	case s.config.AcceptUndeclaredParameters:
		return true
	case l.kind == flexLaunch:
		return findOption(l.sdk, name) != nil
	}
	return !s.config.RefuseUnlistedParameters && string(l.template.options[name]) == "null"
}
