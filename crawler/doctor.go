package crawler

import (
	"context"

	"github.com/mcpassay/mcpassay/crawler/internal/doctor"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/output/diagnosis"
)

// Doctor asks each configured service for one well-known thing, all at once and until the context ends,
// and reads the operator's files. It writes nothing. What it finds is in the report, and is no error.
func Doctor(ctx context.Context, o Options, store evidence.Store) (diagnosis.Report, error) {
	layer, err := o.layer()
	if err != nil {
		return diagnosis.Report{}, err
	}
	defer layer.Close()
	setup := doctor.Setup{Layer: layer, Config: o.Config, Token: o.Token, Store: store, Reviews: reviewsFile(store), Now: o.Now}
	return setup.Examine(ctx), nil
}
