package dataflow

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	api "google.golang.org/api/dataflow/v1b3"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/options/templates"
	"terraform.local/terraform-provider-beam/internal/wait"
)

func (b *jobBackend) prepareTemplate(ctx context.Context, request *backend.SubmitRequest) error {
	template, err := b.selectTemplate(ctx, request)
	if err != nil {
		return err
	}
	if spec := decodeFlexSpec(request.Launch.Source); spec != nil && spec.DefaultEnvironment != nil && spec.DefaultEnvironment.MaxWorkers > 0 {
		baseline := map[string]string{}
		maps.Copy(baseline, request.Launch.ScalingBaseline)
		maps.Copy(baseline, options.ParseScalingValues(map[string]any{"maxNumWorkers": float64(spec.DefaultEnvironment.MaxWorkers)}))
		request.Launch.ScalingBaseline = baseline
	}
	request.Options = request.Options.ForTemplate(template)
	request.Launch.StreamingEngine = request.Options.UsesStreamingEngine()
	isStreaming := template != nil && template.Streaming || request.Options.DeclaresStreaming()
	request.Launch.Type = getExpectedType(isStreaming, template != nil && template.Batch || request.Options.UsesFlexRS())
	_, err = request.Options.BuildTemplateEnvironment(options.Launch{})
	return err
}

// selectTemplate sets request.Launch.Source, and returns the template to launch if it was read.
func (b *jobBackend) selectTemplate(ctx context.Context, request *backend.SubmitRequest) (*options.Template, error) {
	desired := request.Options
	if spec := decodeFlexSpec(request.Source); spec != nil {
		request.Launch.Source = request.Source
		return templates.Parse(request.Source.Data)
	}
	if desired.TemplateLocation() == "" {
		request.Launch.Source = &job.Source{SelfContained: true}
		return nil, nil
	}
	mustMatch := request.Source != nil || request.ExpectedDigest != ""
	var stored *StoredTemplate
	var err error
	switch {
	case mustMatch || job.GetPolicy(desired).Rollback:
		stored, err = b.ReadTemplate(ctx, desired.Text(options.Project), desired.TemplateLocation())
	case desired.ChecksTemplate() || desired.DependsOnTemplate():
		if stored, err = b.getCachedTemplate(ctx, desired); err != nil && desired.DependsOnTemplate() {
			stored, err = b.ReadTemplate(ctx, desired.Text(options.Project), desired.TemplateLocation()) // it may have been uploaded since
		}
	}
	if err != nil && mustMatch {
		return nil, fmt.Errorf("reading %s to verify its digest: %w", desired.TemplateLocation(), err)
	}
	if stored == nil {
		return nil, nil // the service may be able to read it
	}
	request.Launch.Source = newTemplateSource(stored)
	return stored.Template, checkSourceDigest(request, stored.Digest)
}

func (b *jobBackend) submitTemplate(ctx context.Context, request *backend.SubmitRequest) error {
	classic, flex, err := buildTemplateLaunch(request.Options, buildLaunchOptions(request))
	if err != nil {
		return err
	}
	// The response is the most reliable source of the job ID, so an interrupt waits for it.
	ctx, cancel := wait.WithGracePeriod(ctx)
	defer cancel()
	var response *api.Job
	if location := gcp.Location(job.GetLocation(request.Options)); classic != nil {
		response, err = b.client.LaunchClassic(ctx, location, request.Options.TemplateLocation(), classic)
	} else {
		if spec := decodeFlexSpec(request.Source); spec != nil {
			flex.ContainerSpec, flex.ContainerSpecGcsPath = spec, ""
		}
		response, err = b.client.LaunchFlex(ctx, location, flex)
	}
	if err != nil {
		return err
	}
	if request.Launch.JobID = response.Id; response.Type != "" && classic != nil {
		request.Launch.Type = job.Type(response.Type)
	}
	return nil
}

// BuildLaunchRequest returns the request with which another client launches a template. It has none of
// the labels by which the provider tracks its own jobs.
func (d *Driver) BuildLaunchRequest(ctx context.Context, desired *options.Resolved) (url, body string, err error) {
	if desired.TemplateLocation() != "" && (desired.ChecksTemplate() || desired.DependsOnTemplate()) {
		if stored, err := d.getCachedTemplate(ctx, desired); err == nil { // the service may be able to read it
			desired = desired.ForTemplate(stored.Template)
		}
	}
	classic, flex, err := buildTemplateLaunch(desired, options.Launch{Labels: d.defaults.GetEffectiveLabels(desired, d)})
	if err != nil {
		return "", "", err
	}
	location := gcp.Location(job.GetLocation(desired))
	if classic != nil {
		encoded, err := json.Marshal(classic)
		return d.client.FormatClassicLaunchURL(location, desired.TemplateLocation()), string(encoded), err
	}
	encoded, err := json.Marshal(api.LaunchFlexTemplateRequest{LaunchParameter: flex})
	return d.client.FormatFlexLaunchURL(location), string(encoded), err
}

// buildTemplateLaunch returns the parameters of a classic launch, or else of a Flex launch.
func buildTemplateLaunch(
	desired *options.Resolved, launch options.Launch,
) (classic *api.LaunchTemplateParameters, flex *api.LaunchFlexTemplateParameter, err error) {
	environment, err := desired.BuildTemplateEnvironment(launch)
	if err != nil {
		return nil, nil, err
	}
	var mapping map[string]string
	if launch.Update {
		mapping = desired.Entries(options.TransformNameMapping)
	}
	name, parameters := desired.Text(options.Name), desired.BuildTemplateParameters()
	if desired.Kind == options.Classic {
		classic = &api.LaunchTemplateParameters{JobName: name, Parameters: parameters, Update: launch.Update, TransformNameMapping: mapping}
		classic.Environment, err = convertFromFields[api.RuntimeEnvironment](environment)
		return classic, nil, err
	}
	flex = &api.LaunchFlexTemplateParameter{
		JobName: name, Parameters: parameters, Update: launch.Update, TransformNameMappings: mapping,
		ContainerSpecGcsPath: desired.TemplateLocation(), LaunchOptions: desired.Entries(options.LaunchOptions),
	}
	if image := desired.Text(options.Image); image != "" {
		flex.ContainerSpec = &api.ContainerSpec{Image: image, SdkInfo: &api.SDKInfo{Language: strings.ToUpper(string(desired.SDK()))}}
	}
	flex.Environment, err = convertFromFields[api.FlexTemplateRuntimeEnvironment](environment)
	return nil, flex, err
}

// The option table uses the API's JSON field names. These functions convert them to and from the client's structs.

func convertToFields(response any) map[string]any {
	var fields map[string]any
	if encoded, err := json.Marshal(response); err == nil {
		_ = json.Unmarshal(encoded, &fields) // a struct encodes to an object
	}
	return fields
}

// convertFromFields fails on a field that Request lacks, so that no option is dropped.
func convertFromFields[Request any](fields map[string]any) (*Request, error) {
	encoded, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.DisallowUnknownFields()
	request := new(Request)
	return request, decoder.Decode(request)
}
