package listings

import (
	"context"
	"net/url"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/subject"
)

// IsGateway tells from the first page of its namespace whether a listing is a gateway's, for a check
// that has no whole catalogue. It is false when that page cannot be had.
func (r *Reader) IsGateway(ctx context.Context, name string, l *evidence.Listing) bool {
	if l.Source != evidence.SourceOfficial {
		return false
	}
	query := url.Values{"limit": {"100"}, "version": {"latest"}, "search": {subject.Namespace(name) + "/"}}
	page, err := r.page(ctx, collector(ctx, r.registry), r.config.Official+serversRoute+"?"+query.Encode(), false)
	if err != nil {
		return false
	}
	var gateways subject.Gateways
	for _, data := range *page.Servers {
		if row, err := r.decode(r.config.Official, data); err == nil {
			gateways.Add(row.Name, &row.Listing)
		}
	}
	return gateways.Has(name, l)
}
