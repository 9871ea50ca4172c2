package sim

import "github.com/mcpassay/mcpassay/internal/ecosystem"

var osvEcosystems = []string{"npm", "PyPI", "NuGet", ecosystem.Cargo.OSV}

// compile gives a package of NuGet or Cargo a name as those write them, which is not its normal form.
func (p *Package) compile(owner, short string) {
	switch p.Registry {
	case ecosystem.NuGet.Kind:
		p.Name = "Example." + owner + "." + short
	case ecosystem.Cargo.Kind:
		p.Name = owner + "_example_" + short
	}
}

// hasGraph reports whether deps.dev resolves the package when it is asked under a name.
func (p *Package) hasGraph(asked string) bool {
	return p.Registry != ecosystem.NuGet.Kind && (p.Registry != ecosystem.Cargo.Kind || asked == p.Name)
}
