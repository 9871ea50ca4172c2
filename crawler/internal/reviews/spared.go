package reviews

import "github.com/mcpassay/mcpassay/evidence"

// Spared returns the decisions not to probe that hold for whoever names the address.
func (r *Reviews) Spared() []evidence.Decision { return r.endpoints }
