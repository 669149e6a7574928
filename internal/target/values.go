package target

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/yamlfile"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
)

// chartImages is the part of a chart's values that names images.
type chartImages struct {
	ControllerManager struct {
		Manager struct {
			Image struct {
				Tag string `json:"tag,omitempty"`
			} `json:"image,omitzero"`
		} `json:"manager,omitzero"`
	} `json:"controllerManager,omitzero"`
	DefaultImages map[string]string `json:"defaultImages,omitempty"`
}

// defaultValues come before the user's, which therefore win.
func (r *Release) defaultValues(ctx context.Context, chart []string) ([]byte, error) {
	show := func(part string, into any) error {
		text, err := r.helm(ctx, nil, append([]string{"show", part}, chart...)...)
		if err != nil {
			return err
		}
		if err := yamlfile.CheckAliases("the chart's "+part, text); err != nil {
			return err
		}
		return yaml.Unmarshal(text, into)
	}
	var own chartImages
	var published struct{ Version string }
	err := show("values", &own)
	if err == nil && !filepath.IsAbs(r.Chart) {
		err = show("chart", &published)
	}
	if err != nil {
		return nil, err
	}
	mended := own.mended(published.Version)
	for _, key := range slices.Sorted(maps.Keys(mended.DefaultImages)) {
		fmt.Fprintf(r.Out, "Using %s for the chart's %s, unless HELM_VALUES_FILE sets defaultImages.%s\n", mended.DefaultImages[key], own.DefaultImages[key], key)
	}
	return yaml.Marshal(struct {
		chartImages
		Gateway map[string]any `json:"gatewayAPI"`
	}{mended, map[string]any{"enabled": true, "createGateway": true, "gatewayClassName": "envoy-gateway"}})
}

// mended gives the images that a chart should have named. A published one, whose release is given, names -dev tags.
// Any has a tag for the memory service that was left behind, and a LiteLLM that moves and no longer starts.
func (c chartImages) mended(release string) (mended chartImages) {
	split := func(image string) (repository, tag string) {
		if i := strings.LastIndex(image, ":"); i > strings.LastIndex(image, "/") {
			return image[:i], image[i+1:]
		}
		return image, ""
	}
	_, current := split(c.DefaultImages["agentRuntime"])
	if release != "" && strings.HasSuffix(c.ControllerManager.Manager.Image.Tag, "-dev") {
		current, mended.ControllerManager.Manager.Image.Tag = release, release
	}
	mended.DefaultImages = map[string]string{}
	for key, image := range c.DefaultImages {
		switch repository, tag := split(image); {
		case key == "litellm" && tag == "main-stable":
			mended.DefaultImages[key] = repository + ":main-v" + component.Newest(component.LiteLLM) + "-nightly"
		case strings.HasSuffix(tag, "-dev") && current != "" && tag != current && (release != "" || key == "memoryService"):
			mended.DefaultImages[key] = repository + ":" + current
		}
	}
	return mended
}
