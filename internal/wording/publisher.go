package wording

import "github.com/mcpassay/mcpassay/evidence"

// Publisher says who publishes a server, and how that is known.
func (c Catalog) Publisher(p *evidence.Publisher) (who, how string) {
	switch {
	case p.Name == "":
		return c.Text("publisher.none"), c.Text("publisher.none_how")
	case p.Gateway:
		return c.Text("publisher.gateway", "name", p.Name), c.Text("publisher.gateway_how")
	case c["publisher."+string(p.Proof)+"_how"] == "": // a later release's
		return c.Text("publisher.by", "name", p.Name), ""
	}
	return c.Text("publisher.by", "name", p.Name), c.Text("publisher."+string(p.Proof)+"_how", "domain", p.Domain)
}
