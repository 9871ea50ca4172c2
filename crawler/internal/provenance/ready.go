package provenance

import (
	"cmp"
	"context"
)

// RootSource returns the file or the address from which the trust root comes.
func (v *Verifier) RootSource() string { return cmp.Or(v.root.file, v.root.tuf.RepositoryBaseURL) }

// LoadRoot reports whether the trust root can be had.
func (v *Verifier) LoadRoot(ctx context.Context) bool {
	loaded, _ := v.root.get(ctx)
	return loaded != nil
}
