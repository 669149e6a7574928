package oci

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

const (
	// PullTimeout limits the pull of one image.
	PullTimeout   = 10 * time.Minute
	lookUpTimeout = 20 * time.Second
)

// RFC 2606 keeps these for examples, so no registry is there.
var exampleHost = regexp.MustCompile(`(^|\.)(example|invalid|example\.(com|net|org))(:\d+)?$`)

// A product is something that is taken out of an image, and noted in the cache under the image's digests.
type product[T any] struct {
	suffix   string
	isWhole  func(T) bool
	takeFrom func(v1.Image) (T, error)
}

func (p product[T]) record(cache, digest string) string {
	return filepath.Join(cache, strings.ReplaceAll(digest, ":", "-")+p.suffix)
}

func (p product[T]) cached(cache, digest string) (value T, found bool) {
	text, _ := os.ReadFile(p.record(cache, digest))
	err := json.Unmarshal(text, &value)
	return value, err == nil && p.isWhole(value)
}

func (p product[T]) remember(cache, digest string, value T) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(p.record(cache, digest), text, 0o644)
}

// take reads a source, which is an archive's absolute path or else a reference.
func take[T any](ctx context.Context, source, cache string, progress io.Writer, p product[T]) (none T, err error) {
	if err := os.MkdirAll(cache, 0o755); err != nil {
		return none, err
	}
	if !filepath.IsAbs(source) {
		return pull(ctx, source, cache, progress, p)
	}
	scratch, err := os.MkdirTemp(cache, "archive-")
	if err != nil {
		return none, err
	}
	defer os.RemoveAll(scratch)
	image, err := openArchive(source, scratch)
	if err != nil {
		return none, fmt.Errorf("%s is no usable archive of docker save or of an OCI layout: %w", source, err)
	}
	return p.of(image, source, cache)
}

func (p product[T]) of(image v1.Image, shown, cache string) (none T, err error) {
	id, idErr := image.ConfigName()
	config, err := image.ConfigFile()
	if err := errors.Join(idErr, err); err != nil {
		return none, fmt.Errorf("reading the image %s: %w", shown, err)
	}
	if platform := config.Platform(); platform != nil && !platform.Satisfies(here) {
		return none, fmt.Errorf("the image %s is for the platform %s, and this machine is %s; build it for that", shown, platform, here)
	}
	if value, found := p.cached(cache, id.String()); found {
		return value, nil
	}
	value, err := p.takeFrom(image)
	if err != nil {
		return none, err
	}
	return value, p.remember(cache, id.String(), value)
}

func pull[T any](ctx context.Context, source, cache string, progress io.Writer, p product[T]) (none T, err error) {
	if pinned, err := name.NewDigest(source); err == nil {
		if value, found := p.cached(cache, pinned.DigestStr()); found {
			return value, nil
		}
	}
	reference, err := LookUp(ctx, source)
	if err != nil {
		return none, err
	}
	if value, found := p.cached(cache, reference.DigestStr()); found {
		return value, nil
	}
	fmt.Fprintf(progress, "Pulling the image %s\n", source)
	ctx, cancel := context.WithTimeout(ctx, PullTimeout)
	defer cancel()
	image, err := remote.Image(reference, withDockersCredentials(ctx)...)
	if err != nil {
		return none, fmt.Errorf("the image %s has nothing for %s: %w", source, here, err)
	}
	value, err := p.of(image, source, cache)
	if err != nil {
		return none, err
	}
	return value, p.remember(cache, reference.DigestStr(), value)
}

// LookUp asks a registry what a reference stands for now, since a tag may be pushed again.
func LookUp(ctx context.Context, source string) (name.Digest, error) {
	reference, err := name.ParseReference(source)
	if err != nil {
		return name.Digest{}, fmt.Errorf("%q is no image reference: %w", source, err)
	}
	if registry := reference.Context().RegistryStr(); exampleHost.MatchString(registry) {
		return name.Digest{}, fmt.Errorf("the image %s cannot be pulled: %s is only an example's name", source, registry)
	}
	ctx, cancel := context.WithTimeout(ctx, lookUpTimeout)
	defer cancel()
	found, err := remote.Head(reference, withDockersCredentials(ctx)...) // Docker Hub counts no pull for it
	if err != nil {
		return name.Digest{}, fmt.Errorf("the image %s cannot be pulled: %w; check its name, and docker login for a private one", source, err)
	}
	return reference.Context().Digest(found.Digest.String()), nil
}

func withDockersCredentials(ctx context.Context) []remote.Option {
	return []remote.Option{remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain), remote.WithPlatform(here)}
}
