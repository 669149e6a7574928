// Package cluster talks to the Kubernetes API: namespaces, manifests and the state of KAOS's resources.
package cluster

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/kubernetes/scheme"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

const fieldOwner = client.FieldOwner("kaos-acceptance")

func init() {
	// The libraries log retries and closed watches. What matters comes back as an error.
	ctrllog.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
}

// A Client reaches one cluster.
type Client struct {
	client.Client
	// Core is for logs and other streams. The typed clients of all groups would take long to compile.
	Core   typedcorev1.CoreV1Interface
	Config *rest.Config
	// Limits are those of every wait on this cluster.
	Limits timeouts.Limits

	// HTTP makes any other request, with the same credentials and retries.
	HTTP *http.Client
	// Overlay, if set, changes each object of a bundle, and each namespace, before it is sent.
	Overlay interface{ Apply(object map[string]any) }

	last    atomic.Value
	expired atomic.Bool
}

// Connect builds the clients. It makes no request.
func Connect(config *rest.Config, limits timeouts.Limits) (*Client, error) {
	known := runtime.NewScheme()
	transport, err := rest.TransportFor(config)
	if err := errors.Join(err, scheme.AddToScheme(known), gatewayv1.Install(known)); err != nil {
		return nil, err
	}
	c := &Client{Config: config, Limits: limits}
	c.HTTP = &http.Client{Transport: c.transport(transport), Timeout: config.Timeout}
	if c.Client, err = client.New(config, client.Options{Scheme: known, HTTPClient: c.HTTP}); err != nil {
		return nil, err
	}
	c.Core, err = typedcorev1.NewForConfigAndClient(config, c.HTTP)
	return c, err
}

func (c *Client) overlay(object *unstructured.Unstructured) {
	if c != nil && c.Overlay != nil {
		c.Overlay.Apply(object.Object)
	}
}

// Decode reads the objects in a YAML stream.
func Decode(manifest []byte) (objects []*unstructured.Unstructured, err error) {
	reader := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(manifest)))
	for {
		document, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, err
		}
		object := &unstructured.Unstructured{}
		if err := utilyaml.UnmarshalStrict(document, &object.Object); err != nil {
			return nil, err
		}
		if len(object.Object) > 0 {
			objects = append(objects, object)
		}
	}
}

// ApplyStrictly applies an object server-side. An unknown field is an error.
func (c *Client) ApplyStrictly(ctx context.Context, object *unstructured.Unstructured, options ...client.PatchOption) error {
	body, err := object.MarshalJSON()
	if err != nil {
		return err
	}
	options = append(options, fieldOwner, client.FieldValidation("Strict"))
	return c.Patch(ctx, object, client.RawPatch(types.ApplyPatchType, body), options...)
}

// InstallCRDs applies the definitions in the manifests, and waits until they are served.
func (c *Client) InstallCRDs(ctx context.Context, manifests ...[]byte) error {
	ctx, cancel := context.WithTimeout(ctx, c.Limits.Ready)
	defer cancel()
	group, ctx := errgroup.WithContext(ctx)
	for _, manifest := range manifests {
		group.Go(func() error {
			crds, err := Decode(manifest)
			for i := 0; err == nil && i < len(crds); i++ {
				if err = c.installCRD(ctx, crds[i]); err != nil {
					err = fmt.Errorf("installing CRD %s: %w", crds[i].GetName(), err)
				}
			}
			return err
		})
	}
	return group.Wait()
}

func (c *Client) installCRD(ctx context.Context, crd *unstructured.Unstructured) error {
	if err := c.ApplyStrictly(ctx, crd); err != nil {
		return err
	}
	group, _, _ := unstructured.NestedString(crd.Object, "spec", "group")
	plural, _, _ := unstructured.NestedString(crd.Object, "spec", "names", "plural")
	stored, _, _ := unstructured.NestedStringSlice(crd.Object, "status", "storedVersions")
	// Discovery is what clients consult, and it lists a kind only once that is established.
	return Until(ctx, func(ctx context.Context) error {
		if served, _ := c.Serves(ctx, group+"/"+stored[len(stored)-1], plural); !served {
			return errors.New("the API server does not serve it; look at its conditions with kubectl describe")
		}
		return nil
	})
}

// Serves reports whether an API version, such as apps/v1, has a kind.
func (c *Client) Serves(ctx context.Context, version, plural string) (bool, error) {
	body, err := c.Core.RESTClient().Get().AbsPath("/apis", version).DoRaw(ctx)
	return bytes.Contains(body, fmt.Appendf(nil, `"name":%q`, plural)), client.IgnoreNotFound(err)
}

// Until repeats a check that only reads. It ends with the check's last error rather than with the timeout's.
func Until(ctx context.Context, check func(context.Context) error) (last error) {
	// Reading ever more seldom adds a tenth to a long wait at most, and leaves a busy node's cores to the pod that is starting.
	for began := time.Now(); ; {
		err := check(ctx)
		if err == nil || IsHopeless(err) || apierrors.IsUnauthorized(err) || apierrors.IsForbidden(err) {
			return err
		}
		if last == nil || ctx.Err() == nil {
			last = err
		}
		select {
		case <-ctx.Done():
			return last
		case <-time.After(min(max(timeouts.Poll/2, time.Since(began)/10), 5*timeouts.Poll)):
		}
	}
}
