package settings

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/checkout"
	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
)

func text(value string) (string, error) { return value, nil }

func place(value string) (string, error) { return checkout.Path(value), nil }

func words(value string) []string {
	return strings.Fields(strings.ReplaceAll(strings.ToLower(value), ",", " "))
}

func isCluster(value string) (bool, error) {
	if !slices.Contains([]string{"", "sandbox", "cluster"}, strings.ToLower(value)) {
		return false, fmt.Errorf("%q is no target; use sandbox or cluster", value)
	}
	return strings.EqualFold(value, "cluster"), nil
}

func onOrOff(value string) (bool, error) {
	on, err := strconv.ParseBool(cmp.Or(value, "0"))
	if err != nil {
		err = fmt.Errorf("%q is neither on nor off; use 1 or 0", value)
	}
	return on, err
}

func scale(value string) (float64, error) {
	factor, err := strconv.ParseFloat(cmp.Or(value, "1"), 64)
	if err != nil || math.IsNaN(factor) || factor <= 0 || factor > 1000 {
		return 1, fmt.Errorf("%q is no factor; use a number above 0 and up to 1000, such as 2.5", value)
	}
	return factor, nil
}

// httpURL never repeats its value, which may hold a password.
func httpURL(value string) (string, error) {
	switch parsed, err := url.Parse(value); {
	case value == "":
	case err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Hostname() == "":
		return "", errors.New("not an http or https URL; use one such as http://localhost:8888")
	case parsed.User != nil || parsed.RawQuery != "" || parsed.Fragment != "":
		return "", errors.New("give no credentials, query or fragment; a token goes in E2E_GATEWAY_TOKEN_FILE")
	}
	return value, nil
}

// credentialName finds a query's key that would carry a secret. The judge's URL reaches reports and lists of processes.
var credentialName = regexp.MustCompile(`(?i)key|token|secret|passw|credential|auth|signature|^(sig|code)$`)

// judgeURL may have a query, such as Azure's api-version.
func judgeURL(value string) (string, error) {
	if value == "" {
		return "", nil
	}
	parsed, err := url.Parse(value)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Hostname() == "" {
		return "", errors.New("not an http or https URL; use one such as https://api.openai.com/v1")
	}
	if parsed.User != nil || parsed.Fragment != "" {
		return "", errors.New("give no credentials and no fragment; a key goes in " + JudgeKey)
	}
	query, err := url.ParseQuery(parsed.RawQuery)
	if err != nil {
		return "", errors.New("its query cannot be read; write it like ?api-version=2024-10-21")
	}
	for name := range query {
		if credentialName.MatchString(name) {
			return "", fmt.Errorf("%q in its query would reach reports; a key goes in %s", name, JudgeKey)
		}
	}
	return value, nil
}

func release(value string) (string, error) {
	value = strings.TrimPrefix(strings.ToLower(value), "v")
	if _, err := semver.StrictNewVersion(value); value != "" && err != nil {
		return "", fmt.Errorf("%q is no release; write one like 0.8.4", value)
	}
	return value, nil
}

func serverFile(value string) (string, error) {
	if dir, _ := folder(value); dir != "" {
		value = filepath.Join(dir, "server.py")
	}
	return file(value)
}

func namespace(value string) (string, error) {
	if value != "" && validation.IsDNS1123Label(value) != nil {
		return "", fmt.Errorf("%q is no namespace name; use lower-case letters, digits and hyphens", value)
	}
	return value, nil
}

func file(value string) (string, error) { return existing(value, "file") }

func folder(value string) (string, error) { return existing(value, "folder") }

func existing(value, kind string) (string, error) {
	path := checkout.Path(value)
	switch info, err := os.Stat(path); {
	case path == "":
	case err != nil:
		return "", fmt.Errorf("there is no %s at %s; a relative path starts at %s", kind, path, checkout.Root())
	case info.IsDir() != (kind == "folder"):
		return "", fmt.Errorf("%s exists, but is no %s; name a %[2]s", path, kind)
	}
	return path, nil
}

// pathOrReference resolves a value that is on disk or looks like a path, and passes on any other.
func pathOrReference(value string) (string, error) {
	if _, err := os.Stat(checkout.Path(value)); err == nil {
		return checkout.Path(value), nil
	} else if strings.IndexAny(value, "./~-") == 0 {
		return "", fmt.Errorf("there is nothing at %s; a relative path starts at %s", checkout.Path(value), checkout.Root())
	}
	return value, nil
}

func readRequired(s *Settings, value string) error {
	for _, word := range words(value) {
		if !slices.Contains(capability.All, capability.Name(word)) {
			return fmt.Errorf("%q is no capability; choose from %v", word, capability.All)
		}
		s.Required = append(s.Required, capability.Name(word))
	}
	return nil
}

func readVersions(s *Settings, value string) error {
	s.Versions = map[string]string{}
	for _, pair := range words(value) {
		part, version, _ := strings.Cut(pair, "=")
		if _, err := semver.NewVersion(version); err != nil || !slices.Contains(component.OfKAOS, part) {
			return fmt.Errorf("%q is not like agent=0.8.4; the components are %v", pair, component.OfKAOS)
		}
		s.Versions[part] = strings.TrimPrefix(version, "v")
	}
	return nil
}
