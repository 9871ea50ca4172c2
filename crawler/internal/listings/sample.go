package listings

import (
	"context"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/web"
)

// Sample reads a registry's first page, and returns how many rows it has and how many can be read.
func (r *Reader) Sample(ctx context.Context, base string) (rows, readable int, err error) {
	page, err := web.GetJSON[registryPage](ctx, r.registry, base+"/v0.1/servers?limit=100&version=latest")
	if err == nil && page.Servers == nil {
		err = web.ErrBadReply
	}
	if err != nil {
		return 0, 0, err
	}
	for _, data := range *page.Servers {
		if row, err := decodeRow(data, evidence.SourceRegistry); err == nil && row.tidy() == nil {
			readable++
		}
	}
	return len(*page.Servers), readable, nil
}
