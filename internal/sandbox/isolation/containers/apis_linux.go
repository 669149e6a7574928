package containers

import (
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/podnet"
)

const handshakeTimeout = 30 * time.Second

func urlOf(api podnet.API) *url.URL {
	parsed, err := url.Parse(api.URL)
	if err != nil {
		return &url.URL{} // it is only a text to replace
	}
	return parsed
}

// originOf gives an API's host:port.
func originOf(api podnet.API) string {
	at := urlOf(api)
	usualPort := map[string]string{"http": "80", "https": "443"}[at.Scheme]
	return net.JoinHostPort(strings.ToLower(at.Hostname()), cmp.Or(at.Port(), usualPort))
}

// apisAt lists those at one host:port, with the longest path first.
func apisAt(grant podnet.Grant, hostPort string) (apis []podnet.API) {
	for _, api := range grant.APIs {
		if originOf(api) == hostPort {
			apis = append(apis, api)
		}
	}
	slices.SortFunc(apis, func(a, b podnet.API) int { return cmp.Compare(len(b.URL), len(a.URL)) })
	return apis
}

// serveAPIs answers under an outside API's real name, by the pod that stands in for it.
func (r *runtime) serveAPIs(conn net.Conn, from *podnet.Pod, apis []podnet.API) {
	origin := originOf(apis[0])
	if at := urlOf(apis[0]); at.Scheme == "https" {
		secure := tls.Server(conn, r.authority.serverConfig(at.Hostname()))
		ctx, cancel := context.WithTimeout(r.life, handshakeTimeout)
		defer cancel()
		if err := secure.HandshakeContext(ctx); err != nil { // or the call would pass as one that was never made
			r.Network.Refuse(from, origin+" (its client does not trust SSL_CERT_FILE)", time.Now())
			return
		}
		conn = secure
	}
	r.Network.ServeConn(conn, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		served := servedURL(apis, from, request.URL.RequestURI())
		if served == nil {
			r.Network.Refuse(from, origin+request.URL.EscapedPath(), time.Now())
			panic(http.ErrAbortHandler)
		}
		to, _, found := r.Network.Find(from.Namespace, served.Host)
		if !found {
			r.Network.Refuse(from, origin, time.Now())
			panic(http.ErrAbortHandler)
		}
		request.URL = served
		r.Network.Forward(w, request, from, to)
	}))
}

// servedURL is nil for a path that is under none of the APIs.
func servedURL(apis []podnet.API, from *podnet.Pod, requestURI string) *url.URL {
	kind, name := from.Workload()
	for _, api := range apis {
		rest, isUnder := strings.CutPrefix(requestURI, urlOf(api).EscapedPath())
		if isUnder && (rest == "" || rest[0] == '/' || rest[0] == '?') {
			served, _ := url.Parse(strings.Replace(api.ServedAt, podnet.Caller, kind+"."+name, 1) + rest)
			return served
		}
	}
	return nil
}
