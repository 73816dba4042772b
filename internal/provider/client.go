package provider

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/options"
)

var domainPattern = regexp.MustCompile(`^[a-z0-9-]+(\.[a-z0-9-]+)+$`)

// buildClientConfig returns the settings of the Google client.
func (s settingParser) buildClientConfig() gcp.Config {
	override, err := strconv.ParseBool(strings.ToLower(cmp.Or(s.values[userProjectOverride], "false")))
	if err != nil {
		s.reportInvalid(userProjectOverride, "USER_PROJECT_OVERRIDE must be true or false, but is %q.", s.values[userProjectOverride])
	}
	domain := strings.ToLower(s.values[universeDomain])
	s.requireValid(universeDomain, domainPattern.MatchString(domain), "a domain name, such as `"+gcp.DefaultUniverseDomain+"`")
	timeout, err := time.ParseDuration(strings.ToLower(s.values[requestTimeout]))
	s.requireValid(requestTimeout, err == nil && timeout >= 0, "a duration, such as `60s`")
	config := gcp.Config{
		Credentials: s.values[credentials], AccessToken: s.values[accessToken], ExternalAccount: s.parseExternalCredentials(),
		ImpersonateServiceAccount: s.parseServiceAccount(impersonate, s.values[impersonate]), Scopes: s.listItems(scopes),
		BillingProject: s.values[billingProject], UserProjectOverride: override, UniverseDomain: domain, RequestTimeout: timeout,
		DataflowEndpoint:       s.parseEndpoint(dataflowEndpoint, gcp.DataflowPath),
		StorageEndpoint:        s.parseEndpoint(storageEndpoint, gcp.StoragePath),
		IAMCredentialsEndpoint: s.parseEndpoint(iamCredentialsEndpoint, gcp.IAMCredentialsPath),
	}
	for _, delegate := range s.listItems(delegates) {
		config.Delegates = append(config.Delegates, s.parseServiceAccount(delegates, delegate))
	}
	if len(config.Delegates) > 0 && s.values[impersonate] == "" && s.config[impersonate] != (options.Unknown{}) {
		s.diags.AddAttributeWarning(path.Root(delegates), "Setting has no effect", delegates+" is ignored, since "+impersonate+" is not set.")
	}
	return config
}

// listItems returns the known items of a list attribute that are not blank.
func (s settingParser) listItems(attribute string) (texts []string) {
	items, _ := s.config[attribute].([]any)
	for _, item := range items {
		if text, _ := item.(string); strings.TrimSpace(text) != "" {
			texts = append(texts, strings.TrimSpace(text))
		}
	}
	return texts
}

func (s settingParser) parseExternalCredentials() *gcp.ExternalAccount {
	blocks, _ := s.config[externalCredentials].([]any)
	if len(blocks) == 0 {
		return nil
	}
	if len(blocks) > 1 {
		s.addError(externalCredentials, "Conflicting credentials", "The provider can have only one external_credentials block.")
	}
	block, _ := blocks[0].(map[string]any)
	getRequired := func(name string) string {
		text := strings.TrimSpace(options.Config(block).Text(name))
		if text == "" && block != nil && block[name] != (options.Unknown{}) {
			s.addError(externalCredentials, "Missing "+name, "%s.%s must not be empty.", externalCredentials, name)
		}
		return text
	}
	return &gcp.ExternalAccount{
		Audience: getRequired(audience), IdentityToken: getRequired(identityToken),
		ServiceAccount: s.parseServiceAccount(externalCredentials, getRequired(serviceAccountEmail)),
	}
}

// The account becomes part of a URL. google_service_account gives it alone or in a resource name.
var accountPattern = regexp.MustCompile(`^(?:projects/[^/]+/serviceAccounts/)?([\w.+-]+@[\w.-]+|\d+)$`)

func (s settingParser) parseServiceAccount(attribute, configured string) string {
	if match := accountPattern.FindStringSubmatch(configured); match != nil {
		return match[1]
	}
	if configured != "" {
		s.reportInvalid(attribute, "A service account in %s must be one email address "+
			"with no serviceAccount: prefix, such as `deployer@example-project.iam.gserviceaccount.com`, but is %q.", attribute, configured)
	}
	return ""
}

// requireValid reports a setting that is set but not valid.
func (s settingParser) requireValid(attribute string, isValid bool, expectedForm string) {
	if configured := s.values[attribute]; configured != "" && !isValid {
		s.reportInvalid(attribute, "%s must be %s, but is %q.", attribute, expectedForm, configured)
	}
}

func (s settingParser) parseEndpoint(attribute, suffix string) string {
	if s.values[attribute] == "" {
		return ""
	}
	normalized := strings.TrimRight(s.values[attribute], "/") + "/"
	parsed, err := url.Parse(normalized)
	isHTTP := err == nil && parsed.Host != "" && (parsed.Scheme == "http" || parsed.Scheme == "https")
	s.requireValid(attribute, isHTTP && strings.HasSuffix(normalized, suffix) && !strings.ContainsAny(normalized, "?#"),
		fmt.Sprintf("an http or https URL that ends in %s, such as `http://127.0.0.1:8085%[1]s`", suffix))
	return normalized
}
