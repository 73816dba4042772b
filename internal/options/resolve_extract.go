package options

import (
	"maps"
	"slices"
	"strings"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
)

// This file moves the options that are set in a raw list to their own names.

// rawForm is a parameter or a list item that was recognized as an option.
type rawForm struct {
	// attribute is parameters or the list that holds the item.
	attribute string
	// key is the parameter's name. text is the parameter's value, or the item.
	key, text string
	alias     Alias
	value     Value
	// isVerbatim is true if the launch sends text instead of the option's own form.
	isVerbatim bool
	// isDeclared is true for a parameter that the template declares.
	isDeclared bool
}

// canExtract reports whether the launch has another way to send the option.
func (r *Resolved) canExtract(option *Option) bool {
	return option.On(r.Kind) && (!r.Kind.IsTemplate() || !isRequestPart(option.Name))
}

// isReserved reports whether the launch must not set the option. Only Dataflow reads the update and template flags.
func (r *Resolved) isReserved(option *Option) bool {
	return option.Presence == Reserved && option.appliesTo(r.Kind) && !r.isExported && r.isReadByRunner(option)
}

func newReservedError(option *Option, origin attributePath) diagnostic.Diagnostic {
	summary := "Option set by the provider"
	if option.startsNoJob {
		summary = "Option starts no job"
	}
	return origin.newError(summary, "Remove %s. %s", origin, option.Help)
}

func (r *Resolved) extractOptionsFromPipelineOptions() {
	r.removeItems(additionalPipelineOptions, func(item string) bool {
		key, argument, hasArgument := strings.Cut(item, "=")
		origin := attributePath{attribute: additionalPipelineOptions, item: item}
		if !hasArgument {
			argument = textTrue
		}
		if alias, ok := FindAlias(r.Kind, r.SDK(), key); ok && r.extractFlag(alias, key, argument, origin) {
			return true
		}
		duplicate, isParameter := r.Entries(Parameters)[key]
		if isParameter && item != key+"="+duplicate && (hasArgument || duplicate != "") {
			r.reportDuplicate(origin, attributePath{attribute: Parameters, key: key})
		}
		return isParameter
	})
}

// extractFlag validates an item of additional_pipeline_options, and reports whether it moved to its option.
func (r *Resolved) extractFlag(alias Alias, key, argument string, origin attributePath) bool {
	option, raw := alias.Option, alias.Decode(key, argument)
	switch {
	case r.isReserved(option):
		r.addDiagnostic(newReservedError(option, origin))
		return true
	case option.isDataflowOnly() && !r.OnDataflow() && !r.isCanonicalArgument(alias, key, argument):
		return false
	case option.Presence == RawOnly || option.IsNested() && !option.On(r.Kind):
		r.parseValue(option, raw, origin)
		if r.Kind == Program && alias.SDK == Python && alias.Flag().Switches != nil && origin.item != key {
			r.reportError(origin, "Invalid value for "+origin.attribute, "%s takes no value in Python. Write %q, or remove it.", origin, key)
		}
		return false
	case !r.canExtract(option):
		return false
	case !option.IsNested():
		r.extractOption(alias, raw, origin)
		return true
	}
	if value := r.extractOption(alias, raw, origin); value.IsSet() {
		r.addRawForm(rawForm{attribute: additionalPipelineOptions, text: origin.item, alias: alias, value: value})
		return true
	}
	return raw != ""
}

// extractOptionsFromItems finds the options that are set as an experiment or a service option.
func (r *Resolved) extractOptionsFromItems() {
	r.extractBundles()
	for _, list := range []string{Experiments, ServiceOptions} {
		r.removeItems(list, func(item string) bool { return r.extractItem(list, item) })
	}
	if moved, ok := r.values[ServiceOptions]; ok && r.Kind.IsTemplate() {
		delete(r.values, ServiceOptions)
		for _, item := range moved.Items {
			r.itemOrigins[item] = r.getItemOrigin(ServiceOptions, item)
		}
		r.mergeValue(Lookup(r.Kind, Experiments), moved, r.getOrigin(ServiceOptions))
		r.origins[Experiments] = append(r.origins[Experiments], r.origins[ServiceOptions]...)
	}
}

// extractItem validates an item of list, and reports whether it moved to its option.
func (r *Resolved) extractItem(list, item string) bool {
	option, raw := findItemOption(item)
	if option == nil {
		return false
	}
	origin := r.getItemOrigin(list, item)
	isAlias := option.Item.Aliases[item] != "" || option.Item.List == "" || r.Kind == Program && option.Item.List != list
	switch {
	case r.isReserved(option):
		r.addDiagnostic(newReservedError(option, origin))
		return true
	case !option.On(r.Kind):
		r.parseValue(option, raw, origin)
		return false
	case isAlias && !r.OnDataflow(), raw == "" && option.IsNested():
		return false // other runners give some of these experiments their own meaning
	case option.SetAfterLaunch(r.Kind):
		// The item is sent with the launch, unlike the attribute.
		if value := r.parseValue(option, raw, origin); r.isKnown(option.Name) && value.IsSet() && value.Text != r.Text(option.Name) {
			r.reportDuplicate(origin, r.getOrigin(option.Name))
		}
		return false
	case isAlias && option.isUnsetValue(r.values[option.Name]):
		delete(r.origins, option.Name) // false means unset, so it does not conflict with the alias
	}
	alias := Alias{Option: option}
	if value := r.extractOption(alias, raw, origin); value.IsSet() && (isAlias || option.IsNested()) {
		r.addRawForm(rawForm{attribute: list, text: item, alias: alias, value: value, isVerbatim: isAlias})
	}
	return true
}

var bundledOptions = Filter(All, func(option *Option) bool { return option.Bundles != nil })

// extractBundles finds the options whose experiments are all present.
func (r *Resolved) extractBundles() {
	items := slices.Concat(r.Items(Experiments), r.Items(ServiceOptions))
	for _, option := range bundledOptions {
		for value, bundle := range option.Bundles {
			if !option.On(r.Kind) || slices.ContainsFunc(bundle, func(item string) bool { return !slices.Contains(items, item) }) {
				continue
			}
			for _, list := range []string{Experiments, ServiceOptions} {
				r.removeItems(list, func(item string) bool {
					if !slices.Contains(bundle, item) {
						return false
					}
					r.mergeValue(option, Value{Text: value}, r.getItemOrigin(list, item))
					r.addRawForm(rawForm{attribute: list, text: item, alias: Alias{Option: option}, isVerbatim: true})
					return true
				})
			}
		}
	}
}

// removeItems removes the items of list for which shouldRemove returns true.
func (r *Resolved) removeItems(list string, shouldRemove func(item string) bool) {
	if value, ok := r.values[list]; ok {
		value.Items = slices.DeleteFunc(slices.Clone(value.Items), shouldRemove)
		r.values[list] = value
	}
}

// extractOption parses raw, merges it into the option's value and returns it.
func (r *Resolved) extractOption(alias Alias, raw any, origin attributePath) Value {
	if raw == "" {
		return Value{}
	}
	option := alias.Option
	if option.ViaPipelineOptions(r.Kind) && !option.IsNested() && alias.SDK != "" {
		r.inferredSDK = alias.SDK
	}
	value := r.parseValueKeepingFalse(option, raw, origin)
	for _, item := range value.Items {
		r.itemOrigins[item] = origin
	}
	if value.IsSet() {
		r.mergeValue(option, value, origin)
	}
	return value
}

func (r *Resolved) addRawForm(form rawForm) {
	r.rawForms[form.alias.Option.Name] = append(r.rawForms[form.alias.Option.Name], form)
}

// isOnlyRaw reports whether every path that sets the option is one of its raw forms that satisfies isIncluded.
func (r *Resolved) isOnlyRaw(name string, isIncluded func(rawForm) bool) bool {
	count := len(Filter(r.rawForms[name], isIncluded))
	return count > 0 && count >= len(r.origins[name])
}

func (r *Resolved) mergeValue(option *Option, value Value, origin attributePath) {
	present, first := r.values[option.Name], r.getOrigin(option.Name)
	r.origins[option.Name] = append(r.origins[option.Name], origin)
	if !present.IsSet() || len(r.origins[option.Name]) == 1 {
		r.values[option.Name] = value
		return
	}
	isConsistent := true
	switch option.Type {
	case Set:
		present.Items = SortedSet(slices.Concat(present.Items, value.Items))
	case List:
		for _, item := range value.Items {
			if !slices.Contains(present.Items, item) {
				present.Items = append(slices.Clip(present.Items), item)
			}
		}
	case Map:
		merged := maps.Collect(maps.All(present.Entries))
		for key, entry := range value.Entries {
			if duplicate, ok := merged[key]; ok && duplicate != entry {
				isConsistent = false
			}
			merged[key] = entry
		}
		present.Entries = merged
	default:
		isConsistent = present.Unknown || value.Unknown || r.AreEquivalent(option, present, value)
	}
	if !isConsistent {
		r.reportDuplicate(origin, first)
	}
	present.Unknown = present.Unknown || value.Unknown
	r.values[option.Name] = present
}

func (r *Resolved) reportDuplicate(origin, first attributePath) {
	r.reportError(origin, "Duplicate option", "%s and %s set the same option to different values. Remove one of them.", first, origin)
}

// MoveItemsToGroups replaces each experiment and service option that has a nested attribute by that attribute.
func (c Config) MoveItemsToGroups(kind Kind) {
	resolved := Resolve(kind, Config{Runner: DataflowRunner, Experiments: c[Experiments], ServiceOptions: c[ServiceOptions]})
	for name, forms := range resolved.rawForms {
		option := Lookup(kind, name)
		configValue, isExpressible := option.toConfigValue(resolved.values[name])
		if !option.IsNested() || !isExpressible {
			continue
		}
		if resolved.Has(name) {
			c.Set(name, configValue)
		}
		for _, form := range forms {
			items, _ := c[form.attribute].([]any)
			items = slices.DeleteFunc(items, func(item any) bool { return item == form.text })
			if c[form.attribute] = items; len(items) == 0 {
				delete(c, form.attribute)
			}
		}
	}
}
