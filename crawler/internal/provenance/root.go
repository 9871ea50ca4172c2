package provenance

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/sigstore/sigstore-go/pkg/root"
	"github.com/sigstore/sigstore-go/pkg/tuf"
	"github.com/sigstore/sigstore-go/pkg/verify"
	"github.com/theupdateframework/go-tuf/v2/metadata"

	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
	"github.com/mcpassay/mcpassay/internal/web"
)

const (
	maxRootBytes = 4 << 20
	// retryAfter is how long a failure to load the root stands, so that a blip does not spoil hours of a crawl.
	retryAfter = 5 * time.Minute
)

// Service describes Sigstore's TUF repository. Its address is ours and no stranger's, so HTTPS_PROXY applies to it.
func Service() web.Service {
	return web.Service{Name: facts.Sigstore, Trusted: []string{tuf.DefaultMirror}}
}

// trust is a trust root with its verifier.
type trust struct {
	root     *root.TrustedRoot
	verifier *verify.Verifier
}

func newTrust(trusted *root.TrustedRoot) (*trust, error) {
	if len(trusted.FulcioCertificateAuthorities()) == 0 || len(trusted.RekorLogs()) == 0 || len(trusted.CTLogs()) == 0 {
		return nil, errors.New(`it needs "certificateAuthorities", "tlogs" and "ctlogs"`)
	}
	verifier, err := verify.NewVerifier(trusted, verify.WithSignedCertificateTimestamps(1), verify.WithTransparencyLog(1), verify.WithObserverTimestamps(1))
	return &trust{root: trusted, verifier: verifier}, err
}

// CheckRoot reports why a file cannot serve as the trust root, if it cannot.
func CheckRoot(file string) error {
	_, err := readRoot(file)
	return err
}

func readRoot(file string) (*trust, error) {
	data, err := textfile.Read(file, maxRootBytes)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(data, &struct{}{}); err != nil {
		return nil, textfile.JSONError(file, data, err)
	}
	var loaded *trust
	trusted, err := root.NewTrustedRootFromJSON(data)
	if err == nil {
		loaded, err = newTrust(trusted)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: not a Sigstore trusted root: %w", file, err)
	}
	return loaded, nil
}

// rootLoader loads the trust root for the first caller, while the others wait.
type rootLoader struct {
	client *web.Client
	file   string
	tuf    *tuf.Options

	turn     chan struct{} // held while the fields below are used
	loaded   *trust
	outage   *facts.Outage
	failedAt time.Time
}

func newRootLoader(client *web.Client, file string) *rootLoader {
	return &rootLoader{client: client, file: file, tuf: tuf.DefaultOptions().WithDisableLocalCache(), turn: make(chan struct{}, 1)}
}

func (l *rootLoader) get(ctx context.Context) (*trust, *facts.Outage) {
	cancelled := &facts.Outage{Service: facts.Sigstore, Cause: facts.Timeout}
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return nil, cancelled
	}
	if l.loaded != nil || l.outage != nil && time.Since(l.failedAt) < retryAfter {
		return l.loaded, l.outage
	}
	loaded, cause := l.load(ctx)
	switch {
	case loaded != nil:
		l.loaded, l.outage = loaded, nil
	case ctx.Err() != nil:
		return nil, cancelled
	default:
		l.outage, l.failedAt = &facts.Outage{Service: facts.Sigstore, Cause: cause}, time.Now()
	}
	return l.loaded, l.outage
}

// load returns the root, or nil and the reason.
func (l *rootLoader) load(ctx context.Context) (*trust, facts.Cause) {
	if l.file != "" {
		loaded, _ := readRoot(l.file) // CheckRoot words the error
		return loaded, facts.BadReply
	}
	trusted, err := root.FetchTrustedRootWithOptions(l.tuf.WithFetcher(fetcher{ctx: ctx, client: l.client}))
	if err != nil {
		return nil, l.client.Outage(err).Cause
	}
	loaded, err := newTrust(trusted)
	if err != nil {
		return nil, facts.BadReply
	}
	return loaded, ""
}

// fetcher gives go-tuf, which takes no context, our HTTP client.
type fetcher struct {
	ctx    context.Context
	client *web.Client
}

func (f fetcher) DownloadFile(address string, maxLength int64, _ time.Duration) ([]byte, error) {
	reply, err := f.client.Get(f.ctx, address, nil)
	if status, ok := errors.AsType[web.StatusError](err); ok {
		// go-tuf knows that it has the newest root by a 404 of this type.
		return nil, errors.Join(&metadata.ErrDownloadHTTP{StatusCode: int(status), URL: address}, err)
	}
	if int64(len(reply.Body)) > maxLength {
		return nil, web.ErrTooLarge
	}
	return reply.Body, err
}
