package dataflow

import (
	"context"
	"fmt"
	"maps"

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
	launchTemplate := b.launchClassic
	if b.kind == options.Flex {
		launchTemplate = b.launchFlex
	}
	// The response is the most reliable source of the job ID, so an interrupt waits for it.
	ctx, cancel := wait.WithGracePeriod(ctx)
	defer cancel()
	response, err := launchTemplate(ctx, request)
	if err != nil {
		return err
	}
	request.Launch.JobID = response.Id
	if response.Type != "" && b.kind != options.Flex {
		request.Launch.Type = job.Type(response.Type)
	}
	return nil
}

func (b *jobBackend) launchClassic(ctx context.Context, request *backend.SubmitRequest) (*api.Job, error) {
	launch, err := buildClassicLaunch(request.Options, buildLaunchOptions(request))
	if err != nil {
		return nil, err
	}
	return b.client.LaunchClassic(ctx, gcp.Location(job.GetLocation(request.Options)), request.Options.TemplateLocation(), launch)
}

func (b *jobBackend) launchFlex(ctx context.Context, request *backend.SubmitRequest) (*api.Job, error) {
	launch, err := buildFlexLaunch(request.Options, buildLaunchOptions(request))
	if err != nil {
		return nil, err
	}
	if spec := decodeFlexSpec(request.Source); spec != nil {
		launch.ContainerSpec, launch.ContainerSpecGcsPath = spec, ""
	}
	return b.client.LaunchFlex(ctx, gcp.Location(job.GetLocation(request.Options)), launch)
}
